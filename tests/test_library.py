"""`import edu_corpus`, as a script and a notebook use it."""

import logging
import os
import signal
import subprocess
import sys
import threading

import pytest

import edu_corpus
from tests.building import EXAMPLES, ROOT, write_files
from tests.synthetic import bitext_files, parallel

SCRIPT = """
import edu_corpus

class Questions(edu_corpus.Filter):
    reason = "question"
    mark: str = "?"

    def rejects(self, cells):
        return cells["en"].str.contains(self.mark, literal=True)

class Notes(edu_corpus.Reader):
    suffixes = ("notes",)

    def read(self, file):
        return [edu_corpus.Block(text) for text in file.text.split("|")]

class Respelling(edu_corpus.Translator):
    def translate(self, sentences, source, target):
        return [text.translate({97 + n: 0x915 + n for n in range(26)}) for text in sentences]

print("started")
dataset = edu_corpus.build(
    input=["in"], output="out", languages=["en", "hi"], formats=[], skip="language",
    filters=[Questions()], readers=[Notes()], translator=Respelling(),
)
print(dataset.rows("en-hi").collect()["en"].to_list(), dataset.rejected("en-hi").collect()["reason"].to_list())
"""
NOTES = {"in/heat.en.notes": "Heat flows from hot to cold.|Why does the ice melt?"}


def python(folder, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("arguments", [["script.py"], ["-"]], ids=["a script with no guard", "code with no file"])
def test_a_users_own_classes_run_on_the_workers(tmp_path, arguments):
    write_files(tmp_path, {"script.py": SCRIPT, "training/data.txt": "", "schemas/table.json": "", **NOTES})
    run = python(tmp_path, *arguments, input=SCRIPT)
    assert run.stdout == "started\n['Heat flows from hot to cold.'] ['question']\n", run.stderr


def test_a_build_leaves_the_caller_alone_and_runs_in_any_thread(tmp_path):
    def state():
        root = logging.getLogger()
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return dict(os.environ), handlers, root.level, root.handlers[:], root.manager.disable, sys.path[:]

    source, before = write_files(tmp_path / "in", bitext_files(parallel(200))), state()
    options = {"languages": "en,hi", "formats": [], "split": {"test": 0.3}, "engine": ["--direct_num_workers=1"]}
    thread = threading.Thread(target=edu_corpus.build, args=(source, tmp_path / "out"), kwargs=options)
    thread.start()
    thread.join()
    assert state() == before
    dataset = edu_corpus.load(tmp_path / "out")
    counts = dataset.manifest.corpora["en-hi"]
    assert len(dataset.rows("en-hi", "test").collect()) == counts.splits["test"] > 40
    assert len(dataset.rows("en-hi").collect()) + len(dataset.rejected("en-hi").collect()) == 200
    with pytest.raises(edu_corpus.UserError, match="has no en-bn corpus, only en-hi"):
        dataset.rows("en-bn")


def test_a_misspelt_setting_is_named(tmp_path):
    with pytest.raises(edu_corpus.UserError, match=r"did you mean ratio\.max"):
        edu_corpus.build(EXAMPLES, tmp_path, ratio={"mx": 3})


def test_a_users_own_modules_do_not_hide_ours_from_a_command_and_are_named_to_a_script(tmp_path):
    theirs = dict.fromkeys(("transforms.py", "schemas/__init__.py", "training/__init__.py"), "")
    write_files(tmp_path, theirs | bitext_files(parallel(5), "in/corpus"))
    options = "--input", "in", "--output", "out", "--languages", "en,hi", "--formats", "parquet"
    run = python(tmp_path, "-m", "pipelines.edu_corpus", *options)
    assert (run.returncode, run.stderr) == (0, "")
    assert "schemas/__init__.py hides edu-corpus's own package" in python(tmp_path, "-c", "import edu_corpus").stderr
