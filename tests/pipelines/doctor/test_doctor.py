import socket
from contextlib import closing
from types import SimpleNamespace

import pytest

from pipelines.cli import main
from pipelines.doctor import installed
from tests.building import EXAMPLES, write_files
from tests.fakes import youtube
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.chat import FakeChat, fault
from tests.fakes.secret_manager import FakeSecretManager
from tests.fakes.server import Reply
from tests.fakes.texts import vtt
from tests.running import listing


@pytest.fixture
def doctor(services, tmp_path, capsys):
    """Returns the lines of each health. `services` fails a test that contacts any other host."""

    def doctor(*arguments, input=EXAMPLES / "physics", output=tmp_path / "out"):
        try:
            main(["doctor", f"--input={input}", f"--output={output}", *map(str, arguments), *services.arguments()])
            failed = False
        except SystemExit:
            failed = True
        lines = [line.partition(" ") for line in capsys.readouterr().out.splitlines()]
        found = {
            name: [text.strip() for health, _, text in lines if health == name] for name in ("ok", "warning", "lacks")
        }
        assert failed == bool(found["lacks"])
        return SimpleNamespace(**found)

    return doctor


def program(folder, name, script):
    write_files(folder, {name: f"#!/bin/sh\n{script}\n"})
    (folder / name).chmod(0o755)


def test_alone_it_lists_what_is_installed_and_shows_no_token(services, monkeypatch, capsys):
    monkeypatch.setenv("HF_TOKEN", "hunter2")
    main(["doctor"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"extra crawl installed", "HF_TOKEN set"} <= set(lines) and "hunter2" not in str(lines)
    assert not services.take_requests()


def test_a_plain_build_needs_nothing_more_and_nothing_is_written(doctor, services, tmp_path):
    found = doctor()
    assert f"--input {EXAMPLES / 'physics'}: 6 files" in found.ok
    assert not found.lacks + found.warning + services.take_requests() + list(tmp_path.iterdir())


def test_every_lack_is_named_at_once(doctor, tmp_path):
    (tmp_path / "file").touch()
    found = doctor("--exclude", "no/*.en", "--set=subwords.model=none", "--nonesuch", output=tmp_path / "file" / "out")
    assert [line.split()[0] for line in found.lacks] == ["the", "--exclude", "--output", "subwords.model"]
    assert "unknown option --nonesuch" in found.lacks[0]


def test_a_missing_or_old_library_is_named_with_its_extra(monkeypatch):
    requires = ['nonesuch; extra == "x"', 'polars>=999; extra == "x"', 'other; os_name == "none" and extra == "x"']
    monkeypatch.setattr("pipelines.engines.wheel._distribution", lambda: SimpleNamespace(requires=requires))
    said = installed.extra_fault("x")
    assert said.startswith("needs nonesuch, polars>=999 in place of ") and said.endswith("pip install '.[x]'")
    assert "other" not in said


def test_tesseract_is_asked_for_only_by_pdfs(doctor, tmp_path, monkeypatch, request):
    program(tmp_path / "bin", "tesseract", "echo models; echo eng; echo hin")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    installed.installed_models.cache_clear()
    request.addfinalizer(installed.installed_models.cache_clear)
    [warning] = doctor("--languages=en,hi,ta", input=EXAMPLES).warning
    assert "apt install tesseract-ocr tesseract-ocr-tam," in warning
    assert not doctor("--languages=en,mr", input=EXAMPLES).warning
    assert not doctor("--languages=en,ta").warning + doctor("--set=reading.ocr=false", input=EXAMPLES).warning


def test_spark_needs_a_new_java_and_a_master(doctor, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    program(tmp_path, "bin/java", "echo 'openjdk version \"1.8.0_402\"' >&2")
    # Bound but not listening, so it refuses.
    with socket.socket() as master:
        master.bind(("127.0.0.1", 0))
        spark = "--engine=spark", f"--master=spark://127.0.0.1:{master.getsockname()[1]}"
        old_java, no_master = doctor(*spark).lacks
        assert old_java.endswith("this is Java 8") and "refused" in no_master
        program(tmp_path, "bin/java", "echo 'openjdk version \"21.0.2\"' >&2")
        master.listen()
        assert not doctor(*spark).lacks


def test_only_the_builds_own_services_are_tried_with_one_download_each(doctor, services):
    lessons = [
        {
            "video": services.youtube.add_video({"en": ["Hello."]}),
            "files": {"English": services.drive.add_file(vtt("Hi."))},
        }
        for _ in range(3)
    ]
    course = services.nptel.add_course(lessons)
    services.youtube.fail("/player", Reply({"playabilityStatus": youtube.BOT_CHECK}))
    found = doctor("--set=reading.ocr=false", input=course)
    assert not found.lacks and ["YouTube is blocking" in line for line in found.warning] == [True]
    assert len(services.drive.asked("/download")) == 1 and not services.ocw.requests
    assert "YouTube is blocking" in doctor(input=f"youtu.be/{lessons[0]['video']}").lacks[0]
    assert "HTTP 404" in doctor(input="nptel.ac.in/courses/106101002").lacks[0]


def test_a_chat_server_is_asked_for_its_models_and_nothing_else(doctor):
    with closing(FakeChat()) as chat:
        options = "--translator=chat:test", f"--set=translate.endpoint={chat.endpoint}"
        assert not doctor(*options).lacks
        chat.fail("", fault(401))
        assert "Check OPENAI_API_KEY" in doctor(*options).lacks[0]
    assert {request.path for request in chat.requests} == {"/v1/models"}


def test_a_folder_that_is_no_post_editor(doctor):
    assert any(line.startswith("the post-editor") for line in doctor("--postedit", EXAMPLES).lacks)


def test_dataflow_needs_buckets_credentials_and_its_secrets(doctor, monkeypatch):
    with gcs_bucket() as bucket, closing(FakeSecretManager()) as manager:
        monkeypatch.setenv("SECRET_MANAGER_EMULATOR_HOST", manager.url)
        options = ["--runner=DataflowRunner", "--project=lectures", "--region=asia-south1"]
        options += [f"--temp_location={bucket}/tmp", f"--secret=A={manager.add('hunter2')}"]
        places = {"input": upload(EXAMPLES / "biology", f"{bucket}/in"), "output": f"{bucket}/out"}
        before = listing(bucket)
        found = doctor(*options, "--secret=B=projects/lectures/secrets/none", **places)
        assert [line.partition(":")[0] for line in found.lacks] == ["Google credentials"]
        assert {"--secret A", f"cache {bucket}/.edu-corpus-cache"} <= set(found.ok) and "hunter2" not in str(found)
        assert "secretAccessor" in found.warning[0] and "--sdk_container_image" in found.warning[1]
        assert listing(bucket) == before
        assert "is on this machine" in doctor(*options, output=places["output"]).lacks[0]
        [lack] = doctor(*options, "--no_auth", "--temp_location=gs://none/tmp", **places).lacks
        assert lack.startswith("--temp_location")
