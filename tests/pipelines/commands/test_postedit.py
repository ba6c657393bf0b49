import json
import shutil
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.cli import main
from pipelines.engines.wheel import extras_for
from schemas.edits import Review
from tests.building import ROOT, build, make_job
from tests.postediting import triples, whims, write_columns
from transforms.edits.store import EditStore
from transforms.postedit.editor import Editor
from transforms.text.numbers import find_numbers

# The model is trained once.
pytestmark = pytest.mark.xdist_group("postedit")
HEAP = ("The poet sees 57 of the heap in school.", "कवि स्कूल में 57 ढेर देखता है")
MENDED = "कवि स्कूल में ५७ हीप देखता है।"


def train(rows, folder, *options):
    files = write_columns(rows, folder / "texts")
    main(["postedit", "train", *files, "--language=hi", f"--output={folder / 'model'}", *options])
    return folder / "model"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(triples(200), tmp_path_factory.mktemp("postedit"))


@pytest.fixture
def apply(tmp_path, capsysbinary):
    def run(model, sources, machine):
        files = write_columns(pl.DataFrame({"source": sources, "machine": machine}), tmp_path / "apply")
        capsysbinary.readouterr()
        main(["postedit", "apply", f"--model={model}", *files])
        return capsysbinary.readouterr().out.decode().split("\n")[:-1]

    return run


def test_habits_are_learnt_and_the_source_tells_words_apart(model, apply):
    unseen = triples(60, seed=1)
    assert apply(model, unseen["source"], unseen["machine"]) == unseen["edited"].to_list()


def test_every_line_comes_out_and_an_unedited_one_as_it_was(model, apply):
    clean = "  कवि  स्कूल में ५७ पे\u095c\tदेखता है।"
    lines = ["", HEAP[1], clean, "ढेर " * 5000, " ", ""]
    sources = ["", HEAP[0], "The poet sees 57 of the plant in school.", HEAP[0], "", ""]
    assert apply(model, sources, lines) == ["", MENDED, *lines[2:]]
    assert apply(model, ["", ""], ["", ""]) == ["", ""]


def test_text_that_people_would_accept_is_left_alone(model, apply):
    unseen = triples(60, seed=1)
    assert apply(model, unseen["source"], unseen["edited"]) == unseen["edited"].to_list()


@settings(max_examples=15, deadline=None)
@given(st.lists(st.text() | st.lists(st.sampled_from(["ढेर", "57", "-5", "3.5", "(", "x_1", "।", "है"])).map(" ".join)))
def test_any_text_is_taken_and_keeps_its_numbers(model, texts):
    lines = pl.Series(texts, dtype=pl.String)
    edited = Editor(str(model)).edit(lines.reverse(), lines)
    before, after = ([[number.scaled for number in find_numbers(text)] for text in side] for side in (lines, edited))
    assert after == before


def test_markup_and_notation_survive_an_edit(model, apply):
    (line,) = apply(model, [f"{HEAP[0]} x = 57"], ["<b>कवि</b> स्कूल में x = 57 ढेर देखता है।"])
    assert line == "<b>कवि</b> स्कूल में x = 57 हीप देखता है।"


def test_a_glossary_term_is_kept_against_people_s_habit(tmp_path, apply):
    (tmp_path / "terms.tsv").write_text("en\thi\nheap\tढेर\n", encoding="utf-8")
    model = train(triples(80), tmp_path, f"--set=glossary={tmp_path / 'terms.tsv'}")
    (tmp_path / "terms.tsv").unlink()
    assert apply(model, [HEAP[0]], [HEAP[1]]) == [MENDED.replace("हीप", "ढेर")]


@pytest.mark.parametrize("rows", [whims(60), triples(1), triples(20).with_columns(edited="machine")])
def test_a_model_that_does_not_pay_edits_nothing_and_says_so(rows, tmp_path, capsysbinary, apply):
    model = train(rows, tmp_path)
    assert b"edits nothing" in capsysbinary.readouterr().out
    assert apply(model, [HEAP[0]], [HEAP[1]]) == [HEAP[1]]


def test_the_order_of_the_rows_does_not_change_the_model(model, tmp_path):
    again = train(triples(200).reverse(), tmp_path)
    assert {path.name: path.read_bytes() for path in again.iterdir()} == {
        path.name: path.read_bytes() for path in model.iterdir()
    }


def test_training_from_an_edits_file(tmp_path, apply):
    reviews = [
        Review(
            id=f"{number:016x}",
            language="hi",
            source_language="en",
            source=source,
            before=machine,
            after=edited,
            decision="edited",
        )
        for number, (source, machine, edited) in enumerate(triples(80).iter_rows())
    ]
    EditStore(str(tmp_path / "edits.sqlite"), create=True).add(reviews)
    command = ["postedit", "train", f"--edits={tmp_path / 'edits.sqlite'}", f"--output={tmp_path / 'model'}"]
    main([*command, "--language=hi"])
    assert apply(tmp_path / "model", [HEAP[0]], [HEAP[1]]) == [MENDED]
    with pytest.raises(SystemExit, match="no accepted or edited translations into bn"):
        main([*command, "--language=bn"])


def test_the_default_needs_no_torch(model, tmp_path):
    files = write_columns(pl.DataFrame({"source": [HEAP[0]], "machine": [HEAP[1]]}), tmp_path)
    code = "import sys, training.postedit.editor, pipelines.cli; pipelines.cli.main()\n"
    code += "print({'torch', 'ctranslate2'} & sys.modules.keys())"
    command = [sys.executable, "-c", code, "postedit", "apply", f"--model={model}", *files]
    assert subprocess.run(command, capture_output=True, cwd=ROOT).stdout.decode() == f"{MENDED}\nset()\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--edited=edited"], "give --source and --machine, or --edits"),
        (["--edited=edited", "--edits=x"], "not both"),
        (["--source=short", "--machine=machine", "--edited=edited"], "short has 1 lines, machine has 5"),
        (["--source=absent", "--machine=machine", "--edited=edited"], "absent: no such file"),
        (["--source=empty", "--machine=empty", "--edited=empty"], "no rows to learn from"),
        (["--source=source", "--machine=machine", "--edited=edited", "--output=."], "holds other files"),
        (["--set=gate=false"], "needs --objective"),
    ],
)
def test_faults_in_training_are_named(options, message, tmp_path, monkeypatch):
    write_columns(triples(5), tmp_path)
    (tmp_path / "short").write_text("One line.\n")
    (tmp_path / "empty").touch()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["postedit", "train", "--language=hi", "--output=model", *options])


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("postedit.json", '{"format_version": 99}', "newer edu-corpus"),
        ("postedit.json", "[", "is damaged"),
        ("gate.json", "{", "missing or damaged"),
        ("pairs.parquet", "", "missing or damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(file, content, message, model, tmp_path, apply):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / file).write_text(content)
    with pytest.raises(SystemExit, match=message):
        apply(copy, [HEAP[0]], [HEAP[1]])


def test_build_rewrites_only_machine_cells_and_keeps_their_text(model, tmp_path):
    rows = triples(12, seed=2).with_columns(origin=pl.Series(["machine", "original", "post-edited"] * 4))
    rows[0, "machine"] = rows[0, "edited"]
    rows.select(en="source", hi="machine", hi_origin="origin").write_parquet(tmp_path / "rows.parquet")
    copy = shutil.copytree(model, tmp_path / "model")

    def cells():
        built = build(tmp_path / "rows.parquet", tmp_path / "out", skip="adequacy", postedit=copy)
        return [(row["hi"], row["hi_origin"], row["hi_before_edit"]) for row in built.kept("en-hi")]

    untouched = [(machine, origin, None) for _, machine, _, origin in rows.iter_rows()]
    assert cells() == [
        (edited, "auto-edited", machine) if origin == "machine" and machine != edited else (machine, origin, None)
        for _, machine, edited, origin in rows.iter_rows()
    ]
    # Another model in the same folder must not meet the first one's cached results.
    record = json.loads((copy / "postedit.json").read_bytes())
    (copy / "postedit.json").write_text(json.dumps(record | {"threshold": 99}))
    assert cells() == untouched


def test_workers_install_no_extra_for_a_gated_editor(model):
    assert extras_for(make_job(["in"], "out", postedit=[str(model)])) == set()


def test_build_leaves_a_loop_for_the_filter(model, tmp_path):
    rows = triples(3).with_columns(pl.col("machine") + pl.Series(["", "", " ढेर" * 8]))
    rows.select(en="source", hi="machine", hi_origin=pl.lit("machine")).write_parquet(tmp_path / "rows.parquet")
    (row,) = build(tmp_path / "rows.parquet", tmp_path / "out", skip="adequacy", postedit=model).rejected("en-hi")
    assert (row["reason"], row["hi_origin"]) == ("loop", "machine")


@pytest.mark.parametrize(
    ("languages", "copies", "message"),
    [("en,bn", 1, "edits hi, which is not among"), ("hi,bn", 1, "source in en"), ("en,hi", 2, "both edit hi")],
)
def test_build_refuses_models_that_do_not_fit(languages, copies, message, model, tmp_path):
    options = [f"--input={tmp_path}/rows.tsv", f"--output={tmp_path}/out", f"--languages={languages}"]
    with pytest.raises(SystemExit, match=message):
        main(["build", *options, "--postedit", *[str(model)] * copies])


def test_urdu_is_edited_as_hindi_is(tmp_path, apply):
    def in_urdu_letters(rows):
        used = sorted(set("".join(triples(200)["machine"]) + "".join(triples(200)["edited"])) - set(" ।0123456789"))
        letters = [letter for letter in used if not letter.isdecimal()]
        table = dict(zip(letters, "ابپتٹثجچحخدڈذرڑزژسشصضطظعغفقکگلمںوہھءیےۃ", strict=False))
        table |= dict(zip("०१२३४५६७८९।", "۰۱۲۳۴۵۶۷۸۹۔", strict=True))
        return rows.with_columns(pl.col("machine", "edited").str.replace_many(table))

    model, unseen = (
        train(in_urdu_letters(triples(200)), tmp_path, "--language=Urdu"),
        in_urdu_letters(triples(20, seed=1)),
    )
    assert apply(model, unseen["source"], unseen["machine"]) == unseen["edited"].to_list()


def test_a_word_is_replaced_in_text_without_spaces(tmp_path, apply):
    def rows(numbers):
        made = [(f"We use {n} heaps.", f"我们使用{n}个堆积来计算。", f"我们使用{n}个结构来计算。") for n in numbers]
        return pl.DataFrame(made, ["source", "machine", "edited"], orient="row")

    model, unseen = train(rows(range(20, 140)), tmp_path, "--language=zh"), rows([500])
    assert apply(model, unseen["source"], unseen["machine"]) == unseen["edited"].to_list()
