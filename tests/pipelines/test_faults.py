"""What a build promises when it is killed, starved, repeated or run twice at once."""

import errno
import itertools
import os
import resource
import shutil
import signal
from collections import ChainMap
from contextlib import closing, contextmanager

import pytest

from pipelines.core.tasks import TaskRunner
from pipelines.output.lock import Claim, locked
from pipelines.plan import plan
from schemas.errors import UserError
from tests.building import EXAMPLES, build, make_job, run_build, run_plan, write_files
from tests.fakes.buckets import gcs_bucket
from tests.running import Gate, bitext, finish, listening, listing, started, wait_for, whole
from tests.synthetic import lecture_files, parallel
from transforms import storage

OPTIONS = ["--languages", "en,hi", "--formats", "parquet"]


@pytest.fixture
def source(tmp_path):
    return write_files(tmp_path / "in", {"a.tsv": bitext(200, 1)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def gate():
    with closing(Gate()) as gate:
        yield gate


def undisturbed(source, folder, *assignments, **options):
    """The shards and the other files of a first run."""
    folder = folder / "undisturbed"
    shutil.rmtree(folder, ignore_errors=True)
    build(source, folder, *assignments, **options)
    return state(folder)


def state(folder):
    """Less the work files, which after a rebuild also hold what it remembered."""
    return whole(folder), [path for path in listing(folder) if "partial" in path or not path.startswith(".work/parts/")]


def ready_to_publish(job):
    return run_plan(job, plan(job)[:-1])


def publish(job, records):
    run_plan(job, plan(job)[-1:], records)


def stamps(folder):
    return {path: (folder / path).stat().st_mtime_ns for path in listing(folder)}


def test_killed_again_and_again_a_run_keeps_the_old_dataset_and_ends_as_if_undisturbed(source, out, tmp_path):
    build(source, out)
    old = whole(out)
    shutil.copytree(EXAMPLES / "physics", source / "physics")
    expected = undisturbed(source, tmp_path)
    for kills in itertools.count():
        done = set(out.glob(".work/parts/*.json"))
        with started("--input", source, "--output", out, *OPTIONS) as run:
            wait_for(lambda: run.poll() is not None or len(set(out.glob(".work/parts/*.json")) - done) > 1)  # noqa: B023
            if run.poll() is None:
                # The driver alone: its workers must follow it by themselves.
                run.kill()
            status, messages = finish(run)
        if status != -signal.SIGKILL:
            break
        assert not (out / "manifest.json").exists() or whole(out) in (old, expected[0])
        assert kills < 30, "the runs do not resume"
    assert (status, messages) == (0, "")
    assert kills > 1
    assert state(out) == expected


def test_a_run_on_a_bucket_resumes_after_a_kill_with_no_cleaning_up(gate, tmp_path):
    with gcs_bucket() as bucket:
        arguments = "--input", EXAMPLES, "--output", f"{bucket}/out", "--formats", "parquet", *gate.arguments
        with started(*arguments) as run:
            gate.wait(run)
        gate.opened.set()
        again = run_build(*arguments)
        assert again.returncode == 0, again.stderr
        assert again.stderr.startswith("Waiting up to 20 s")
        options = {"languages": "en,hi,bn", "translator": "google:test"}
        assert whole(f"{bucket}/out") == undisturbed(EXAMPLES, tmp_path, f"translate.endpoint={gate.url}", **options)[0]


def test_a_disk_that_fills_at_any_write_leaves_a_whole_dataset(source, out, tmp_path, monkeypatch):
    build(source, out)
    old, real = whole(out), storage.writing
    write_files(source, {"b.tsv": bitext(50, 2)})
    expected = undisturbed(source, tmp_path)
    room = 0

    @contextmanager
    def filling(url):
        nonlocal room
        with real(url) as file:
            yield file
            if (room := room - 1) < 0:
                raise OSError(errno.ENOSPC, "No space left on device")

    for module in (storage, storage.files):
        monkeypatch.setattr(module, "writing", filling)
    shutil.copytree(out / ".work", tmp_path / "work")
    for writes in itertools.count():
        room = writes
        try:
            build(source, out)
            break
        except OSError as error:
            assert error.errno == errno.ENOSPC
        if whole(out) != old:
            break
        assert not [name for name in listing(out) if name.endswith(".partial")]
        shutil.rmtree(out / ".work")
        shutil.copytree(tmp_path / "work", out / ".work")
    for module in (storage, storage.files):
        monkeypatch.setattr(module, "writing", real)
    build(source, out)
    assert writes > 10
    assert state(out) == expected


def test_a_refused_write_is_one_plain_message(source, out):
    build(source, out)
    old = whole(out)
    write_files(source, {"b.tsv": bitext(3000, 2)})
    limit = 100_000, 100_000
    arguments = "--input", source, "--output", out, *OPTIONS
    run = run_build(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert run.returncode == 1
    assert run.stderr == "edu-corpus build: [Errno 27] File too large\n"
    assert whole(out) == old


class Killed(BaseException):
    pass


@pytest.mark.parametrize("finisher", ["the engine's retry", "the same command"])
def test_publishing_that_is_cut_short_anywhere_can_be_finished(finisher, tmp_path, out, monkeypatch):
    # The new file sorts first, so the old shards are reused under other numbers.
    source = write_files(tmp_path / "in", {"a.tsv": bitext(20, 1), "b.tsv": bitext(20, 2)})
    old_job, job = (make_job(inputs, out, "shards.rows=20", skip="adequacy") for inputs in (source / "b.tsv", source))
    monkeypatch.setattr("pipelines.steps.find.BUNDLE_BYTES", 1)
    expected = undisturbed(source, tmp_path, "shards.rows=20", skip="adequacy")
    calls = []

    def mortal(operation):
        def call(*arguments):
            if calls and next(calls[0]) <= 0:
                raise Killed
            return operation(*arguments)

        return call

    for name in ("move", "remove", "write_bytes"):
        monkeypatch.setattr(storage, name, mortal(getattr(storage, name)))
    without_manifest = 0
    for life in itertools.count(step=1 if finisher == "the engine's retry" else 3):
        run_plan(old_job)
        old = whole(out)
        with locked(job.place) as claim:
            records = [*ready_to_publish(job), claim]
        calls.append(itertools.count(life, -1))
        try:
            publish(job, records)
            break
        except Killed:
            without_manifest += not (out / "manifest.json").exists()
            assert not (out / "manifest.json").exists() or whole(out) in (old, expected[0])
        finally:
            calls.clear()
        run_plan(job) if finisher == "the same command" else publish(job, records)
        assert state(out) == expected
    assert without_manifest > 1
    publish(job, records)
    assert state(out) == expected


def test_a_job_whose_driver_died_cannot_replace_a_newer_dataset(source, out):
    orphan = make_job(source, out)
    with locked(orphan.place):
        pass
    build(EXAMPLES / "physics", out)
    newer = whole(out)
    records = ready_to_publish(orphan)
    with pytest.raises(UserError, match="a newer run has taken over"):
        publish(orphan, [*records, Claim()])
    assert whole(out) == newer


def test_ctrl_c_a_dead_worker_and_a_rival_leave_the_dataset_whole(gate, source, out, tmp_path):
    build(source, out)
    old = whole(out)
    arguments = "--input", EXAMPLES, "--output", out, "--formats", "parquet", *gate.arguments

    def stopped(how):
        gate.reached.clear()
        with started(*arguments) as run:
            gate.wait(run)
            how(run)
            status, messages = finish(run)
        assert "Traceback" not in messages
        assert whole(out) == old
        return status, messages.splitlines()[-1]

    assert stopped(lambda run: os.killpg(run.pid, signal.SIGINT)) == (130, "edu-corpus build: interrupted")
    assert stopped(lambda run: run.terminate()) == (130, "edu-corpus build: interrupted")
    status, message = stopped(lambda run: next(filter(gate.holds, run.children())).kill())
    assert status == 1
    assert "a worker died in step 'Translate'" in message

    gate.reached.clear()
    with started(*arguments) as run:
        gate.wait(run)
        assert not listening(run)
        rival = run_build("--input", source, "--output", out, *OPTIONS)
        assert (rival.returncode, rival.stderr) == (1, f"edu-corpus build: another run is writing to {out}\n")
        gate.opened.set()
        assert finish(run)[0] == 0
    translating = f"translate.endpoint={gate.url}"
    assert state(out) == undisturbed(EXAMPLES, tmp_path, translating, languages="en,hi,bn", translator="google:test")


def test_ctrl_c_while_the_workers_start_shows_no_traceback(source, out):
    with started("--input", source, "--output", out, "--direct_num_workers=2") as run:
        wait_for(run.children)
        os.killpg(run.pid, signal.SIGINT)
        status, said = finish(run)
        assert said == "edu-corpus build: interrupted\n"
        # Interrupted inside an `exec`, as imports have many, Python ends by the signal itself. A shell shows 130 too.
        assert status in (130, -signal.SIGINT)


def test_a_rerun_with_nothing_changed_writes_nothing(out):
    # The second run is the first to have an earlier dataset.
    for _ in range(2):
        build(EXAMPLES, out, formats="arrow,tfrecord")
    before = stamps(out)
    build(EXAMPLES, out, formats="arrow,tfrecord")
    assert {path for path, _ in stamps(out).items() ^ before.items()} <= {
        f".work/{name}" for name in ("owner", "lock", "publishing")
    }


@pytest.fixture
def tasks(monkeypatch):
    """The names of the steps behind the tasks that really ran."""
    ran, real = [], TaskRunner._run
    monkeypatch.setattr(TaskRunner, "_run", lambda self, *given: ran.append(self._step.name) or real(self, *given))
    return ran


def test_after_a_changed_file_only_what_depends_on_it_is_redone(tasks, tmp_path, out, monkeypatch):
    monkeypatch.setattr("pipelines.steps.find.BUNDLE_BYTES", 1)
    source = write_files(tmp_path / "in", {f"{seed}.tsv": bitext(8000, seed) for seed in range(3)})
    build(source, out, skip="adequacy")
    each = "Read bitexts", "Measure", "Filter", "Write shards"
    assert [tasks.count(name) for name in each] == [3, 3, 3, 3]
    tasks.clear()
    write_files(source, {"2.tsv": bitext(7999, 2)})
    build(source, out, skip="adequacy")
    assert [tasks.count(name) for name in each] == [1, 1, 1, 1]
    assert state(out) == undisturbed(source, tmp_path, skip="adequacy")


def test_after_a_changed_threshold_nothing_is_read_aligned_or_learnt_again(tasks, tmp_path, out):
    scores = sorted(row["score"] for row in build(EXAMPLES, out).kept("en-hi") if row["score"])
    threshold = f"adequacy.threshold={scores[len(scores) // 2]}"
    old, costly = whole(out), {"Read lectures", "Align", "Learn words for aligning", "Learn adequacy", "Measure"}
    assert costly <= set(tasks)
    tasks.clear()
    build(EXAMPLES, out, threshold, "split.forget=true")
    assert "Filter" in tasks
    assert not costly & set(tasks)
    assert whole(out) != old
    assert state(out) == undisturbed(EXAMPLES, tmp_path, threshold)


@pytest.mark.parametrize(
    "change",
    [
        "adequacy.sample=50",
        "length.max_words=12",
        "ratio.max=1.1",
        "reading.remove_fillers=false",
        "shards.rows=10",
        "skip=numbers,duplicate",
        "split.test=0.5",
        "subwords.size=400",
    ],
)
def test_a_rerun_with_a_changed_setting_equals_a_first_run(change, tmp_path, out):
    old = whole(build(EXAMPLES, out, formats="arrow").folder)
    new, first = (
        whole(build(EXAMPLES, folder, change, "split.forget=true", formats="arrow").folder)
        for folder in (out, tmp_path / "first")
    )
    assert old != new == first


def test_fewer_languages_formats_and_files_leave_nothing_stale(tmp_path, out):
    build(EXAMPLES, out, "shards.rows=10", languages="en,hi,bn", formats="arrow,tmx")
    build(EXAMPLES / "physics", out, "split.forget=true")
    assert state(out) == undisturbed(EXAMPLES / "physics", tmp_path)
    for folder in (out, tmp_path / "undisturbed"):
        build(EXAMPLES / "physics", folder)
    assert len(listing(out)) == len(listing(tmp_path / "undisturbed"))
    assert {path.name for path in out.iterdir()} == {path.name for path in (tmp_path / "undisturbed").iterdir()}


@pytest.mark.parametrize("lost", ["en-hi/train-00000-of-00001.parquet", "manifest.json", "report.html"])
def test_a_rerun_restores_a_deleted_file(lost, source, out):
    build(source, out)
    expected = state(out)
    (out / lost).unlink()
    build(source, out)
    assert state(out) == expected


def test_the_users_own_files_stay(source, out):
    names = "notes.txt", "en-hi/train-extra.parquet", "en-bn/mine", "rejected/x.parquet", ".work/a.partial"
    write_files(out, dict.fromkeys(names, "mine"))
    build(EXAMPLES, out, languages="en,hi,bn")
    build(source, out)
    assert [(out / name).read_text() for name in names] == ["mine"] * len(names)


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "report.html", "en-hi/train-00000-of-00001.parquet"])
def test_a_file_of_the_users_with_one_of_our_names_stops_the_run(name, source, out):
    write_files(out, {name: "mine"})
    with pytest.raises(UserError, match="was not written by edu-corpus"):
        build(source, out)
    assert (out / name).read_text() == "mine"
    assert [path for path in listing(out) if not path.startswith(".work/")] == [name]


def test_an_edited_card_is_not_overwritten(source, out):
    build(source, out)
    write_files(out, {"README.md": "My own words."})
    with pytest.raises(UserError, match="has been edited"):
        build(EXAMPLES, out)
    assert (out / "README.md").read_text() == "My own words."


@pytest.mark.parametrize("pattern", ["", "**/*"])
def test_an_output_folder_inside_the_input_is_not_read(pattern, source):
    first = build(source / pattern, source / "out", formats="tsv,text,tmx").manifest
    assert build(source / pattern, source / "out", formats="tsv,text,tmx").manifest == first
    assert first["documents"]["read"] == 1


def test_a_kill_while_publishing_forgets_no_split(tmp_path, out, monkeypatch):
    files = [lecture_files(parallel(15, number, ("en",)), f"lec{number}") for number in range(40)]
    source = write_files(tmp_path / "in", dict(ChainMap(*files[:6])))
    before = {row["id"]: row["split"] for row in build(source, out, languages="en").kept("en")}
    write_files(source, dict(ChainMap(*files)))

    def killed(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(storage, "move", killed)
        build(source, out, languages="en")
    assert not (out / "manifest.json").exists()
    assert before.items() < {row["id"]: row["split"] for row in build(source, out, languages="en").kept("en")}.items()
