import json
import re

import polars as pl
import pytest

from pipelines.cli import main
from schemas.errors import UserError
from tests.building import build, write_files
from tests.fakes.chat import FakeChat, completion
from tests.postediting import triples, write_columns
from transforms.postedit.examples import Corrections

pytestmark = pytest.mark.xdist_group("chat-postedit")


def as_people_would(text, body):
    """Two good habits, and one that people do not share."""
    return text.replace("ढेर", "हीप").rstrip("।").replace("में", "के अंदर") + "।"


@pytest.fixture
def chat():
    fake = FakeChat()
    fake.respond = as_people_would
    yield fake
    fake.close()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    fake, folder = FakeChat(), tmp_path_factory.mktemp("chat-editor")
    fake.respond = as_people_would
    options = ["--model=chat:test", f"--set=translate.endpoint={fake.endpoint}", f"--output={folder / 'model'}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDU_CORPUS_CACHE", str(folder / "cache"))
        main(["postedit", "train", *write_columns(triples(500), folder), "--language=hi", *options])
    fake.close()
    for body in fake.bodies:
        system, user = (message["content"] for message in body["messages"])
        assert json.dumps(user, ensure_ascii=False) not in system, "a held-out row was shown its own answer"
    return folder / "model"


@pytest.fixture
def apply(model, chat, tmp_path, capsys):
    def run(*options):
        rows = {"source": ["The poet sees 57 of the heap in school."], "machine": ["कवि स्कूल में 57 ढेर देखता है"]}
        files = write_columns(pl.DataFrame(rows), tmp_path)
        capsys.readouterr()
        main(["postedit", "apply", f"--model={model}", *files, f"--set=translate.endpoint={chat.endpoint}", *options])
        return capsys.readouterr().out.strip()

    return run


def test_only_the_changes_that_pay_pass_the_gate(apply, chat, model):
    assert apply() == apply() == "कवि स्कूल में 57 हीप देखता है।"
    (body,) = chat.bodies
    examples = [json.loads(line) for line in re.findall("Example: (.*)", body["messages"][0]["content"])]
    assert len(examples) == 5
    assert all("heap" in example["source"] or "57" in example["source"] for example in examples)
    assert "127.0.0.1" not in (model / "postedit.json").read_text()


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("कवि स्कूल में 58 ढेर देखता है।", "कवि स्कूल में 57 ढेर देखता है।"),
        ("कवि स्कूल में 57 ढेर नहीं देखता है।", "कवि स्कूल में 57 ढेर देखता है।"),
        ("Corrected:\nकवि स्कूल में 57 हीप देखता है।", "कवि स्कूल में 57 ढेर देखता है"),
        (completion("कवि स्कूल में 57 हीप", "length"), "कवि स्कूल में 57 ढेर देखता है"),
    ],
)
def test_a_changed_fact_chatter_and_half_an_answer_are_not_taken(apply, chat, answer, expected):
    chat.respond = lambda text, body: answer
    assert apply() == expected


def test_a_run_over_budget_sends_nothing(apply, chat):
    with pytest.raises(SystemExit, match=r"tokens are over translate\.budget"):
        apply("--set=translate.budget=10")
    assert not chat.requests


def test_the_nearest_correction_comes_last_and_a_strange_row_gets_some():
    known = triples(50)
    strange = pl.DataFrame({"source": ["zzz"], "machine": ["yyy"]})
    near, far = Corrections(known).nearest(pl.concat([known.drop("edited")[7], strange]))
    assert (near[-1], len(far)) == (known.row(7, named=True), 5)


def test_a_build_prices_the_editing_and_marks_what_changed(model, chat, tmp_path):
    machine = "कवि स्कूल में 57 ढेर देखता है"
    chat.respond = lambda text, body: as_people_would(text, body) if text == machine else machine
    source = write_files(tmp_path / "in", {"a.en": "The poet sees 57 of the heap in school.\n"})

    def run(budget):
        settings = f"translate.endpoint={chat.endpoint}", f"translate.budget={budget}"
        return build(source, tmp_path / "out", *settings, translator="chat:test", postedit=model, skip="adequacy")

    with pytest.raises(UserError, match=r"tokens are over translate\.budget"):
        run(300)
    assert len(chat.bodies) == 1
    (row,) = run(2000).kept("en-hi")
    assert (row["hi"], row["hi_origin"], row["hi_before_edit"]) == ("कवि स्कूल में 57 हीप देखता है।", "auto-edited", machine)
