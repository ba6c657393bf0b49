import gzip

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import limits
from schemas.errors import UnreadableError, UserError
from transforms.read import blocks
from transforms.read.files import InputFile
from transforms.read.lines import read_aligned, read_lines


def save(folder, name, content):
    data = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(data)
    return InputFile(str(folder / name), name, len(data))


def lines_of(file):
    return [line for batch in read_lines(file) for line in batch]


def aligned(folder, **texts):
    return read_aligned({language: save(folder, f"corpus.{language}", text) for language, text in texts.items()})


@pytest.mark.parametrize(
    "content",
    [
        "Heat flows.\nऊष्मा बहती है।\n",
        "Heat flows.\nऊष्मा बहती है।",
        "Heat flows.\r\nऊष्मा बहती है।\r\n",
        "Heat flows.\rऊष्मा बहती है।\r",
        "\ufeffHeat flows.\nऊष्मा बहती है।\n\n \n",
        "Heat flows.\r\nऊष्मा बहती है।\r\n".encode("utf-16"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert lines_of(save(tmp_path, "corpus.en", content)) == ["Heat flows.", "ऊष्मा बहती है।"]


def test_only_a_line_feed_ends_a_line(tmp_path):
    lines = ["a\u2028b", "c \rd\re", "f\tg\x0bh\x0ci\x85j", "", '"k']
    assert lines_of(save(tmp_path, "corpus.en", "\n".join(lines))) == lines


def test_a_stray_byte_costs_only_its_own_character(tmp_path):
    good = "ऊष्मा गर्म वस्तु से ठंडी वस्तु की ओर बहती है।\n" * 40_000
    lines = lines_of(save(tmp_path, "corpus.hi", good.encode() + b"a\xffb\nlast\n"))
    assert lines == [*good.splitlines(), "a\ufffdb", "last"]


@given(
    st.lists(st.text("aक \t\u2028\"'", max_size=30), min_size=1), st.sampled_from(["\n", "\r\n"]), st.integers(4, 40)
)
def test_block_edges_change_nothing(tmp_path_factory, lines, ending, block_bytes):
    lines = [*lines, "अंतिम पंक्ति यहाँ है"]
    file = save(tmp_path_factory.mktemp("lines"), "corpus.hi", ending.join(["", *lines]).removeprefix("\r"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        assert lines_of(file) == ["", *lines]


def test_sides_stay_aligned_across_batches(tmp_path):
    numbers = range(1, 65_001)
    batches = list(
        aligned(tmp_path, en="".join(f"{n}\n" for n in numbers), hi="\n".join(f"{'क' * 30}{n}" for n in numbers))
    )
    rows = pl.concat(batches)
    assert [len(batch) for batch in batches] == [30_000, 30_000, 5_000]
    assert rows["position"].to_list() == list(numbers)
    assert rows["en"].cast(int).equals(rows["position"])
    assert rows["hi"].str.slice(30).equals(rows["en"])


def test_blank_lines_shift_nothing_and_are_no_difference_at_the_end(tmp_path):
    rows = pl.concat(aligned(tmp_path, en="a\n\nc\nd\n\n\n\n", hi="क\nख\nग\n\n\n"))
    assert rows.rows() == [("a", "क", 1), ("", "ख", 2), ("c", "ग", 3), ("d", "", 4)]


@pytest.mark.parametrize(("english", "hindi"), [(3, 2), (0, 1), (30_000, 70_000)])
def test_unequal_lengths_stop_the_run(tmp_path, english, hindi):
    with pytest.raises(UserError, match=rf"corpus\.en has {english} lines, corpus\.hi has {hindi} lines") as raised:
        list(aligned(tmp_path, en="a\n" * english, hi="क\n" * hindi))
    assert not isinstance(raised.value, UnreadableError)


@pytest.mark.parametrize("ending", ["", "\nlast\n"])
def test_the_line_limit(tmp_path, ending):
    longest = "x" * limits.LINE_BYTES
    assert lines_of(save(tmp_path, "a.en", f"first\n{longest}{ending}"))[1] == longest
    packed = save(tmp_path, "b.en.gz", gzip.compress(f"first\nx{longest}{ending}".encode()))
    with pytest.raises(UnreadableError, match=r"line that starts 'xxx.* limit of 1 MB"):
        lines_of(packed)


def test_a_fault_names_its_side(tmp_path):
    cut_short = save(tmp_path, "corpus.hi.gz", gzip.compress(b"a\n")[:-4])
    with pytest.raises(UnreadableError, match=r"corpus\.hi\.gz: damaged archive"):
        list(read_aligned({"en": save(tmp_path, "corpus.en", "a\n"), "hi": cut_short}))
