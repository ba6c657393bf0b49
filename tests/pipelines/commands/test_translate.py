import subprocess
import sys

import pytest

from pipelines.cli import main
from tests.building import EXAMPLES
from tests.fakes.chat import FakeChat
from tests.fakes.google_translate import FakeGoogle, refusal, respell

SRT = "1\n00:00:01,000 --> 00:00:02,500\nThe water\n\n2\n00:00:02,500 --> 00:00:04,000\nis cold.\n"


@pytest.fixture
def server():
    fake = FakeGoogle()
    fake.command = ["translate", "--model", "google:test", "--from", "English", "--to", "hi"]
    fake.command += ["--set", f"translate.endpoint={fake.url}"]
    yield fake
    fake.close()


@pytest.fixture
def lines(tmp_path):
    (tmp_path / "lines.txt").write_text("It is.\nSo it is.\nIt is.\n")
    return str(tmp_path / "lines.txt")


def piped(server, data):
    done = subprocess.run([sys.executable, "-m", "pipelines.cli", *server.command], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(), done.stderr.decode()


def test_each_line_of_standard_input_gives_one_line(server):
    server.fail("poison", refusal(400))
    output, messages = piped(server, "It is x_1.\r\n\r\npoison\r\nSo\u2028it\ris.".encode("utf-16"))
    assert output == "वह है x_1.\n\n\nलेकिन वह है.\n"
    assert messages.splitlines() == [
        "google: 25 characters to translate, in 3 sentences; USD 0.00 before any free allowance",
        "line 3: the translator gave no whole translation",
        "terms kept: 1 of 1",
    ]


def test_subtitles_keep_their_timing(server, tmp_path):
    (tmp_path / "talk.srt").write_text(SRT)
    main([*server.command, str(tmp_path / "talk.srt"), "--output", str(tmp_path / "talk.hi.vtt")])
    first, second = (respell(text, "en", "hi") for text in ("The water", "is cold."))
    expected = f"WEBVTT\n\n00:00:01.000 --> 00:00:02.500\n{first}\n\n00:00:02.500 --> 00:00:04.000\n{second}\n"
    assert (tmp_path / "talk.hi.vtt").read_text() == expected
    assert piped(server, SRT.encode())[0] == SRT.replace("The water", first).replace("is cold.", second)
    assert server.charged == [("en", "hi", "The water is cold.")]


def test_an_estimate_and_a_run_over_budget_send_nothing(server, lines, capsys):
    main([*server.command, lines, "--estimate"])
    assert "15 characters to translate, in 2 sentences" in capsys.readouterr().out
    with pytest.raises(SystemExit, match=r"15 characters are over translate.budget \(14\)"):
        main([*server.command, lines, "--set", "translate.budget=14"])
    assert not server.requests
    main([*server.command, lines, "--set", "translate.budget=14", "--limit", "1"])
    assert capsys.readouterr().out == "वह है.\n"


def test_a_failed_run_leaves_the_output_as_it_was(server, lines, tmp_path):
    server.fail("", refusal(403, "Billing is off"))
    (output := tmp_path / "out.txt").write_text("before")
    with pytest.raises(SystemExit, match="Billing is off"):
        main([*server.command, "--input", lines, "--output", str(output)])
    assert output.read_text() == "before"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.srt"], "gone.srt: no such file"),
        (["{}", "--to", "Elvish"], "unknown language"),
        (["{}", "--to", "en"], "from en to en"),
        (["{}", "--output", "{}"], "would be overwritten"),
        ([f"{EXAMPLES}/biology/01-photosynthesis.en.pdf"], "neither lines of text nor subtitles"),
    ],
)
def test_mistakes_are_named(server, lines, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main([*server.command, *(argument.format(lines) for argument in arguments)])
    assert not server.requests


def test_a_table_is_not_translated_as_lines(server, tmp_path):
    (tmp_path / "rows.csv").write_text("en,hi\nIt is.,\n")
    with pytest.raises(SystemExit, match="`build --translator` reads PDFs and tables"):
        main([*server.command, str(tmp_path / "rows.csv")])


def test_a_paragraph_goes_by_the_sentence_and_loses_none(server, tmp_path, capsys):
    server.fail("Poison", refusal(400))
    (tmp_path / "text.txt").write_text("It is. Poison is here. So it is.\n")
    main([*server.command, str(tmp_path / "text.txt")])
    assert capsys.readouterr().out == "वह है. Poison is here. लेकिन वह है.\n"


def test_a_chat_model_is_shown_the_lines_before(lines, capsys):
    chat = FakeChat()
    main(["translate", lines, "--model=chat:test", "--from=en", "--to=hi", f"--set=translate.endpoint={chat.endpoint}"])
    chat.close()
    assert capsys.readouterr().out == "वह है.\nलेकिन वह है.\nवह है.\n"
    assert sorted('["It is."]' in body["messages"][0]["content"] for body in chat.bodies) == [False, True]


def test_an_echo_is_no_translation(lines, capsys):
    chat = FakeChat()
    chat.respond = lambda text, body: text.lower() if text.startswith("So") else respell(text, "en", "hi")
    main(["translate", lines, "--model=chat:test", "--from=en", "--to=hi", f"--set=translate.endpoint={chat.endpoint}"])
    chat.close()
    assert capsys.readouterr() == ("वह है.\n\nवह है.\n", "line 2: the translator gave it back untranslated\n")
