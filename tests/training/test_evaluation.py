import json
import subprocess
import sys
from contextlib import closing

import polars as pl
import pytest
import sacrebleu

from pipelines.commands import evaluate
from schemas.errors import UserError
from schemas.languages import use_languages
from tests.fakes.chat import FakeChat
from training.data.overlap import sentence_keys
from training.trainer import train


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        evaluate.main(list(map(str, arguments)))
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return run


@pytest.fixture
def files(sentences, tmp_path):
    references = sentences["bn"][:40]
    lines = {
        "source.hi": sentences["hi"][:40],
        "reference.bn": references,
        "good.bn": references.str.replace("আজ", "কাল").str.replace("।", " ।"),
        "poor.bn": pl.concat([sentences["bn"][40:79].str.replace("x_1", "x"), pl.Series([""])]),
    }
    for name, texts in lines.items():
        (tmp_path / name).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return tmp_path


def test_scores_and_signatures_are_sacrebleus_own(run, files):
    arguments = [files / "reference.bn", "-i", files / "poor.bn", "-m", "bleu", "chrf", "ter", "--chrf-word-order", "2"]
    expected = json.loads(subprocess.check_output([sys.executable, "-m", "sacrebleu", *arguments, "-w", "6"]))
    found = run("--hypotheses", files / "poor.bn", "--references", files / "reference.bn", "--language", "bn", "--json")
    for name, theirs in zip(("BLEU", "chrF++", "TER"), expected, strict=True):
        assert found[name] == pytest.approx(theirs["score"], abs=1e-6)
        assert found["signatures"][name] == theirs["signature"]
    assert (found["sentences"], found["empty"]) == (40, 1)


def test_several_references_count_as_in_sacrebleu(run, files):
    paths = [files / name for name in ("poor.bn", "reference.bn", "good.bn")]
    *references, hypotheses = (path.read_text().splitlines() for path in paths)
    # An empty line is no reference.
    references[0][-1] = None
    found = run("--hypotheses", paths[2], "--references", *paths[:2], "--json")
    assert found["BLEU"] == sacrebleu.corpus_bleu(hypotheses, references).score
    assert found["TER"] == sacrebleu.corpus_ter(hypotheses, references).score


@pytest.mark.parametrize(
    ("language", "tokeniser", "reference", "hypothesis"),
    [
        ("zh", "tok:zh", "今天我们学习线性代数的基本概念。", "今天我们学习线性代数的重要概念。"),
        ("ja", "tok:ja-mecab", "今日は線形代数の基本的な概念を学びます。", "明日は線形代数の基本的な概念を学びます。"),
        (
            "ko",
            "tok:ko-mecab",
            "오늘 우리는 선형 대수의 기본 개념을 배웁니다.",
            "내일 우리는 선형 대수의 기본 개념을 배웁니다.",
        ),
        ("th", "tok:char", "วันนี้เราจะเรียนแนวคิดพื้นฐานของวิชานี้", "วันนี้เราจะสอนแนวคิดพื้นฐานของวิชานี้"),
    ],
)
def test_one_wrong_word_is_not_a_wrong_sentence_without_spaces(
    run, tmp_path, language, tokeniser, reference, hypothesis
):
    for name, text in {"mine": hypothesis, f"test.{language}": reference}.items():
        (tmp_path / name).write_text(text + "\n", encoding="utf-8")
    found = run("--hypotheses", tmp_path / "mine", "--references", tmp_path / f"test.{language}", "--json")
    assert tokeniser in found["signatures"]["BLEU"]
    assert 50 < found["BLEU"] < 100
    assert 0 < found["TER"] < 30


def test_systems_are_compared_with_the_first(run, files):
    names = [files / name for name in ("good.bn", "poor.bn", "good.bn")]
    options = ("--hypotheses", *names, "--references", files / "reference.bn", "--sources", files / "source.hi")
    good, poor, again = run(*options, "--json")["systems"]
    assert "p_values" not in good
    assert poor["p_values"]["chrF++"] < 0.05
    assert set(again["p_values"].values()) == {1}
    assert (good["term_retention"], poor["term_retention"]) == (100, 0)
    # A space before the danda is an error only where the danda is not a token.
    assert good["BLEU-tokenised"] > good["BLEU"] + 10
    assert f"{poor['chrF++']:.1f}*" in run(*options)


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_saved_on_windows_scores_the_same(run, files, encoding, ending):
    text = (files / "reference.bn").read_text(encoding="utf-8")
    (files / "windows.txt").write_text(text, encoding=encoding, newline=ending)
    found = run("--hypotheses", files / "windows.txt", "--references", files / "reference.bn", "--json")
    assert (found["chrF++"], found["TER"]) == (100, 0)


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        ("short", "reference.bn", "differ in length"),
        ("missing", "reference.bn", "missing: no such file"),
        ("empty.bn", "empty.bn", "holds no sentence"),
        ("short", "short", "--language"),
    ],
)
def test_bad_files_are_named(run, files, hypotheses, references, message):
    (files / "short").write_text("আজ\n", encoding="utf-8")
    (files / "empty.bn").touch()
    with pytest.raises(UserError, match=message):
        run("--hypotheses", files / hypotheses, "--references", files / references)


def test_models_say_how_much_of_the_test_set_they_or_their_parents_saw(
    run, learnt, small_job, sentences, write_dataset, tmp_path
):
    train(small_job(tmp_path / "child", rows=5, parent=learnt, steps=1))
    train(small_job(tmp_path / "other", rows=5, steps=1))
    seen = sentences[50:60].with_columns(pl.col("hi", "bn").str.replace("।", "?"))
    data = write_dataset(tmp_path / "data", {"test": pl.concat([seen, sentences[60:65]])})
    options = ("--model", learnt, "--model", tmp_path / "child", tmp_path / "other", "--data", data)
    rows = run(*options, "--json")["systems"]
    assert [row["trained_on"] for row in rows] == [10, 10, 0]
    assert rows[0]["chrF++"] > 50 > rows[2]["chrF++"]
    assert f"{learnt} has trained on 10 of these sentences" in run(*options)
    with pytest.raises(UserError, match="no hi-bn rows in its dev split"):
        run(*options, "--split", "dev")
    with pytest.raises(UserError, match="does not translate from bn to hi"):
        run(*options, "--pair", "bn-hi")


def test_a_model_is_scored_on_files(run, learnt, files):
    found = run("--model", learnt, "--sources", files / "source.hi", "--references", files / "reference.bn", "--json")
    assert (found["chrF++"], found["term_retention"], found["trained_on"]) == (100, 100, 40)
    references = (files / "good.bn", files / "reference.bn")
    assert run("--model", learnt, "--sources", files / "source.hi", "--references", *references, "--json")["TER"] == 0


def test_a_chat_model_is_scored(run, files):
    answers = dict(
        zip(*((files / name).read_text().splitlines() for name in ("source.hi", "reference.bn")), strict=True)
    )
    with closing(FakeChat()) as server:
        server.respond = lambda text, body: answers[text]
        options = (
            "--sources",
            files / "source.hi",
            "--references",
            files / "reference.bn",
            "--pair",
            "hi-bn",
            "--json",
        )
        settings = (f"--set=translate.endpoint={server.endpoint}", f"--set=cache={files / 'cache'}")
        found = run("--model", "chat:test", *options, *settings)
    assert (found["chrF++"], found["trained_on"]) == (100, None)


def test_stored_keys_keep_their_meaning():
    """Every trained model holds such keys. To change them, raise the model format and keep reading the old ones."""
    assert sentence_keys(pl.Series(["छात्र आज 3.14 पढ़ता है।", "ছাত্র x_1 পড়ে।"])).tolist() == [
        9352760084981308074,
        2804017070962959593,
    ]


def test_files_in_a_language_of_the_users_own_are_scored(run, tmp_path):
    (tmp_path / "qaa.toml").write_text('name = "Ours"\nscript = "Thai"\n')
    (lines := tmp_path / "lines.txt").write_text("น้ำเย็นมากวันนี้\n")
    own = "--language", "qaa", "--set", f"language_files={tmp_path / 'qaa.toml'}"
    try:
        assert "tok:char" in run("--hypotheses", lines, "--references", lines, *own, "--json")["signatures"]["BLEU"]
    finally:
        use_languages(())
