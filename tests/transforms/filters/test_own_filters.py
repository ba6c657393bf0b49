import os
import pickle
import re
import subprocess
import sys

import polars as pl
import pytest

from schemas.errors import UserError
from schemas.filters import Adequacy
from schemas.part import part_schema
from tests.building import ROOT, write_files
from transforms.filters.adequacy.decide import thresholds
from transforms.filters.base import Fault, Filter
from transforms.filters.cells import Cells
from transforms.filters.choose import choose_filters, filter_settings, reasons
from transforms.filters.part import PartScorer
from transforms.filters.ratio import RatioFilter
from transforms.filters.scores import measure, pairs_of
from transforms.filters.verdict import decide

QUESTIONS = '''
from transforms.filters.base import Filter
from {helper} import has

SPARED = {{"why", "how", "when"}}

class Questions(Filter):
    """The English asks something."""

    reason = "question"
    mark: str = "?"

    def rejects(self, cells):
        return has(cells["en"], self.mark) & ~cells["en"].is_in(list(SPARED))
'''
HELPER = "def has(texts, mark):\n    return texts.str.contains(mark, literal=True)\n"
ROWS = {
    "en": ["Is it hot?", "It is hot!", "It is cold."],
    "hi": ["क्या यह गर्म है?", "यह गर्म है!", "यह ठंडा है।"],
    "bn": ["এটা কি গরম?", "এটা গরম!", "এটা ঠান্ডা।"],
}
CORPORA = {"en-hi": ("en", "hi"), "hi-bn": ("hi", "bn")}


@pytest.fixture
def questions(tmp_path):
    helper = f"helper_{tmp_path.name}"
    write_files(tmp_path, {"mine.py": QUESTIONS.format(helper=helper), f"{helper}.py": HELPER})
    yield f"{tmp_path}/mine.py:Questions"
    sys.modules.pop(helper, None)


def judged(filters, texts=ROWS, corpora=CORPORA, **more):
    schema = part_schema(tuple(texts))
    rows = pl.DataFrame(texts).with_columns(**{name: pl.lit(value) for name, value in {"given": False, **more}.items()})
    rows = pl.concat([schema.to_frame(), rows], how="diagonal_relaxed")
    rows = rows.hstack(PartScorer(tuple(texts), corpora, filters, {}).measure(rows)[1])
    for pair in pairs_of(corpora):
        rows = rows.hstack(thresholds(rows, pair, Adequacy())[0])
    decided = decide(rows, corpora, filters, Adequacy())
    return {name: decided[f"{name}.reason"].to_list() for name in corpora}


def fingerprint(filters):
    return filters[-1].fingerprint()


def answering(answer):
    class Odd(Filter):
        reason = "odd"

        def rejects(self, cells):
            return answer(cells)

    return choose_filters([Odd()])


def test_a_filter_in_a_file_takes_settings_and_spares_corpora_without_its_language(questions):
    assert judged(choose_filters([questions])) == {"en-hi": ["question", None, None], "hi-bn": [None] * 3}
    filters = choose_filters([questions], {"question": {"mark": "!"}})
    assert judged(filters)["en-hi"] == [None, "question", None]
    assert filter_settings(filters)["question"] == {"mark": "!"}
    assert reasons(filters)["question"] == ("the English asks something", ("question.mark",), True)
    assert judged(choose_filters([questions], skip=["question"]))["en-hi"] == [None] * 3
    assert judged(filters, given=True)["en-hi"] == [None] * 3


def test_a_module_is_found_in_the_working_folder(questions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = list(sys.path)
    assert choose_filters(["mine:Questions"])[-1].mark == "?"
    assert sys.path == before
    del sys.modules["mine"]


def test_a_filter_may_score_first():
    class Short(Filter):
        reason = "short"
        fewest: int = 8

        def score_cell(self, cells):
            return {"letters": cells.words.letters}

        def decide_cell(self, scores):
            yield Fault(scores["letters"] < self.fewest, pl.format("{} letters", scores["letters"]))

    assert judged(choose_filters([Short()]))["en-hi"] == ["short", "short", None]


def test_a_decision_on_a_score_that_does_not_exist_names_the_filter():
    class Short(Filter):
        reason = "short"

        def score_cell(self, cells):
            return {"letters": cells.words.letters}

        def decide_cell(self, scores):
            yield scores["leters"] < 8, pl.lit("short")

    with pytest.raises(UserError, match=r"Short raised ColumnNotFoundError.*leters"):
        judged(choose_filters([Short()]))


def test_our_filters_answer_rejects_too():
    cells = {"en": pl.Series(["Yes.", "Yes."]), "hi": pl.Series(["हाँ।", "हाँ, यह बात बिल्कुल सही है और हम इसे मानते हैं।"])}
    assert RatioFilter().rejects(cells).to_list() == [False, True]


def test_only_the_pairs_of_the_corpora_are_measured():
    scores = measure([Cells(code, pl.Series(texts)) for code, texts in ROWS.items()], CORPORA, choose_filters())
    assert {name.partition(".")[0] for name in scores.columns} == {"en", "hi", "bn", "en-hi", "hi-bn"}


@pytest.mark.parametrize(
    ("english", "hindi", "reason"),
    [
        ("Gradient descent", "Gradient descent", "untranslated"),
        ("It is called entropy.", "Ise entropy kehte hain.", "script"),
        ("ঠিক আছে", "ठीक है", "script"),
        ("No, never, not at all, by no means.", "नहीं नहीं नहीं नहीं नहीं नहीं नहीं।", "loop"),
    ],
)
def test_a_persons_verdict_outranks_a_suspicion(english, hindi, reason):
    arguments = choose_filters(), {"en": [english], "hi": [hindi]}, {"en-hi": ("en", "hi")}
    assert judged(*arguments, hi_origin="machine") == {"en-hi": [reason]}
    assert judged(*arguments, hi_origin="post-edited") == {"en-hi": [None]}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda cells: [True], "Odd returned 1 values for 3 rows"),
        (lambda cells: True, "returned bool"),
        (lambda cells: cells["en"], "returned String"),
        (lambda cells: cells["fr"], "asks for 'fr', and the corpora have bn, en, hi"),
        (lambda cells: 1 / 0, r"Odd raised ZeroDivisionError at line \d+ of test_own_filters.py: division by zero"),
    ],
)
def test_a_faulty_filter_is_named(answer, message):
    with pytest.raises(UserError, match=message):
        judged(answering(answer))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Other(Filter): pass", "no subclass of edu_corpus.Filter called Mine; it has Other"),
        ("import no_such_thing", "ModuleNotFoundError at line 2 of mine.py"),
        ("class Mine(Filter): pass", "needs a line such as reason"),
        ("class Mine(Filter): reason = 'ratio'", "'ratio' is taken"),
        ("class Mine(Filter): reason = 'mine'", "needs a method rejects"),
        ("class Mine(Filter):\n reason = 'mine'\n least: int\n def rejects(s, c): ...", "mine.least: Field required"),
    ],
)
def test_a_filter_that_cannot_be_used_says_why(tmp_path, source, message):
    write_files(tmp_path, {"mine.py": f"from transforms.filters.base import Filter\n{source}"})
    with pytest.raises(UserError, match=message):
        choose_filters([f"{tmp_path}/mine.py:Mine"])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"ratio": {"maks": 3}}, "unknown setting ratio.maks (did you mean ratio.max?)"),
        ({"langauges": "en"}, "unknown setting langauges (did you mean languages?)"),
        ({"ratio": {"max": 0}}, "setting ratio.max: Input should be greater than 1"),
    ],
)
def test_a_wrong_setting_is_named(tables, message):
    with pytest.raises(UserError, match=re.escape(message)):
        choose_filters(tables=tables)


def test_the_fingerprint_follows_code_constants_helpers_and_settings(questions, tmp_path):
    def changed(file, old, new):
        file.write_text(file.read_text().replace(old, new))
        sys.modules.pop(f"helper_{tmp_path.name}")
        return fingerprint(choose_filters([questions]))

    first = fingerprint(choose_filters([questions]))
    assert changed(tmp_path / "mine.py", "SPARED =", "# A remark.\nSPARED =") == first
    others = [
        fingerprint(choose_filters([questions], {"question": {"mark": "!"}})),
        changed(tmp_path / "mine.py", "& ~", "| ~"),
        changed(tmp_path / "mine.py", '"why"', '"who"'),
        changed(tmp_path / f"helper_{tmp_path.name}.py", "literal=True", "literal=False"),
    ]
    assert len({first, *others}) == 5


def test_the_fingerprint_follows_a_file_that_a_setting_names(questions, tmp_path):
    filters = choose_filters([questions], {"question": {"mark": str(tmp_path / "words.txt")}})
    found = {fingerprint(filters) for text in "ab" if write_files(tmp_path, {"words.txt": text})}
    assert len(found) == 2


def test_filters_travel_to_a_process_that_lacks_their_source(questions, tmp_path):
    # As in a notebook: the class is in a __main__ that has no file.
    notebook = {"__name__": "__main__"}
    source = QUESTIONS.replace("from {helper} import has", HELPER).format().replace('"question"', '"asks"')
    exec(source, notebook)
    filters = choose_filters([questions, notebook["Questions"](mark="!")])
    worker = (
        "import pickle, sys, polars\n"
        "for found in pickle.load(sys.stdin.buffer)[-2:]:\n"
        "    print(found.rejects({'en': polars.Series(['a?', 'b!'])}).to_list(), found.meaning())"
    )
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", worker], input=pickle.dumps(filters), capture_output=True, env=environment
    )
    assert done.stdout.decode().splitlines() == [
        "[True, False] the English asks something",
        "[False, True] the English asks something",
    ], done.stderr.decode()
