"""A real standalone master with two workers, on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pyspark
import pytest

from pipelines.engines.placement import is_this_machine, on_one_disk
from tests.building import EXAMPLES, ROOT, build, make_job, run_build, write_files
from tests.running import Gate, bitext, finish, listening, started, wait_for, whole

pytestmark = pytest.mark.xdist_group("spark")

BIN = Path(pyspark.__file__).parent / "bin"
# These JVMs do little, and would spend most of their time compiling.
QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SMALL = [f"--conf=spark.executor.{setting}" for setting in ("memory=512m", f"extraJavaOptions={QUICK}")]


@contextmanager
def daemon(folder, role, *arguments):
    environment = os.environ | {"SPARK_DAEMON_JAVA_OPTS": QUICK, "SPARK_DAEMON_MEMORY": "256m"}
    command = [BIN / "spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1", "--webui-port", "0"]
    folder.mkdir()
    with (folder / "log").open("w") as log:
        process = psutil.Popen(
            [*command, *arguments], env=environment, cwd=folder, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        wait_for(lambda: any(word in (folder / "log").read_text() for word in ("ALIVE", "Successfully registered")))
        yield process
    finally:
        kill(process)


def kill(process):
    if process.is_running():
        for member in [process, *process.children(recursive=True)]:
            if member.is_running():
                member.kill()
        process.wait()


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(BIN.parent))
        patch.setenv("SPARK_SUBMIT_OPTS", QUICK)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        yield


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, environment):
    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(daemon(folder / "master", "master.Master", "--port", str(port)))
        sizes = "--cores", "1", "--memory", "1g", "--work-dir", "."
        yield url, [stack.enter_context(daemon(folder / name, "worker.Worker", *sizes, url)) for name in "ab"]


def test_a_killed_worker_costs_no_row_and_the_loss_of_all_ends_the_run(cluster, tmp_path):
    master, workers = cluster
    source = write_files(tmp_path / "in", {f"{seed}.tsv": bitext(40, seed) for seed in range(2)})

    def kill_the_translating_worker(run):
        gate.wait(run)
        assert listening(run) <= {"127.0.0.1", "::ffff:127.0.0.1"}
        [busy] = [worker for worker in workers if any(map(gate.holds, worker.children(recursive=True)))]
        workers.remove(busy)
        kill(busy)

    with closing(Gate()) as gate:
        arguments = "--input", EXAMPLES, source, "--output", tmp_path / "out", "--engine", "spark", "--master", master
        with started(*arguments, *SMALL, *gate.arguments) as run:
            kill_the_translating_worker(run)
            gate.opened.set()
            status, messages = finish(run)
        assert status == 0, messages
        options = {"languages": "en,hi,bn", "formats": "arrow,tfrecord", "translator": "google:test"}
        here = build([EXAMPLES, source], tmp_path / "here", f"translate.endpoint={gate.url}", **options)
    assert whole(tmp_path / "out") == whole(here.folder)

    kill(workers.pop())
    run = run_build(*arguments, *SMALL, "--conf", "spark.eduCorpus.patienceSeconds=1")
    assert run.stderr.endswith("edu-corpus build: Spark has had no executor for 1 s; the same command resumes\n")
    assert whole(tmp_path / "out") == whole(here.folder)


def test_spark_submit_runs_the_plan_and_shows_a_workers_error_as_its_message(tmp_path):
    source = write_files(tmp_path / "in", {"a.en": "One line.\nAnother line.\n", "a.hi": "एक पंक्ति।\n"})
    submit = BIN / "spark-submit", "--master", "local[1]", ROOT / "pipelines" / "edu_corpus.py"
    arguments = "--input", source, "--output", tmp_path / "out", "--languages", "en,hi", "--formats", "parquet"

    def submitted():
        run = subprocess.run([*submit, *arguments], capture_output=True, text=True, cwd=tmp_path)
        assert "Setting Spark log level" in run.stderr
        return run.returncode, run.stdout + run.stderr

    status, messages = submitted()
    assert status == 1
    assert "edu-corpus build: " in messages and "a.hi" in messages
    assert "Traceback" not in messages

    write_files(source, {"a.hi": "एक पंक्ति।\nदूसरी पंक्ति।\n"})
    assert submitted()[0] == 0
    assert whole(tmp_path / "out") == whole(build(source, tmp_path / "here").folder)


def test_a_cluster_of_other_machines_is_refused_local_paths(tmp_path):
    run = run_build("--input", EXAMPLES, "--output", tmp_path, "--engine", "spark", "--master", "yarn", "--dry_run")
    assert run.returncode == 1
    assert f"--input {EXAMPLES} is on this machine, which Spark's executors cannot read" in run.stderr


@pytest.mark.parametrize(
    ("master", "expected"),
    [
        ("local[*]", True),
        ("spark://localhost:7077", True),
        ("spark://127.0.0.1:7077", True),
        ("spark://10.0.0.1:7077", False),
        ("spark://localhost.example:7077", False),
        ("yarn", False),
    ],
)
def test_only_a_master_on_loopback_is_known_to_share_this_disk(master, expected):
    assert is_this_machine(master) is expected


def test_executors_get_absolute_paths():
    job = make_job("in", "out", "subwords.model=pieces", "postedit=editor", translator="org/model")
    settings = on_one_disk(job).settings
    assert (settings.subwords.model, settings.postedit) == (f"{Path.cwd()}/pieces", (f"{Path.cwd()}/editor",))
    assert settings.translator == "org/model"
