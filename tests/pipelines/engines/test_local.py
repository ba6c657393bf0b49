import subprocess
import sys

import pytest

from pipelines.engines.failure import TaskError
from pipelines.engines.options import beam_options, choose_engine
from pipelines.engines.pool import Pool
from schemas.errors import UserError
from tests.building import EXAMPLES, ROOT, build, run_build, write_files
from tests.fakes.buckets import BUCKETS, upload
from tests.running import bitext, listing, whole


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)


def test_any_number_of_workers_gives_the_same_files(tmp_path):
    source = write_files(tmp_path / "in", {f"{seed}.tsv": bitext(8000, seed) for seed in range(2)})
    expected = whole(
        build([source, EXAMPLES], tmp_path / "plain", languages="en,hi,bn", formats="arrow,tfrecord").folder
    )
    for workers in (1, 2, 3):
        out = tmp_path / str(workers)
        run = run_build(
            "--input", source, EXAMPLES, "--output", out, "--runner=DirectRunner", "--direct_num_workers", workers
        )
        assert (run.returncode, run.stderr) == (0, "")
        assert whole(out) == expected


@pytest.mark.parametrize("protocol", BUCKETS)
def test_input_work_and_output_can_lie_in_a_bucket(protocol, tmp_path):
    with BUCKETS[protocol]() as bucket:
        source, out = upload(EXAMPLES, f"{bucket}/lectures"), f"{bucket}/lectures/out [1]"
        arguments = "--input", source, "--output", out, "--languages", "en,hi"
        for formats in ("arrow", "text"):
            run = run_build(*arguments, "--formats", formats)
            assert (run.returncode, run.stderr) == (0, "")
            expected = build(EXAMPLES, tmp_path, formats=formats).folder
        assert whole(out) == whole(expected)
        assert len(listing(out)) == len(listing(expected)) - len(("lock", "publishing"))


@pytest.mark.parametrize("protocol", BUCKETS)
def test_a_missing_bucket_is_one_plain_message(protocol):
    with BUCKETS[protocol]():
        run = run_build("--input", EXAMPLES, "--output", f"{protocol}://absent/out")
    assert run.stderr == f"edu-corpus build: {protocol}://absent: no such bucket\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--langauges=en,hi", r"unknown option --langauges \(did you mean --languages\?\)"),
        ("--runner=DataflowRunner --temp_locaton gs://a/b", r"did you mean --temp_location\?"),
        ("--cache here", "--set cache=VALUE"),
        ("--direct_num_workers 2 stray", "unexpected argument 'stray'"),
        ("-x", "unknown option -x"),
        ("--direct_num_workers=two", "invalid int value"),
        ("--direct_num_workers=-1", "number of processes"),
        ("--num_workers=two", "invalid int value"),
        ("--engine flink", "invalid choice"),
        ("--master local", "need --engine spark"),
        ("--engine spark --mastr local", r"did you mean --master\?"),
        ("--engine spark stray", "unexpected argument"),
        ("--engine spark --project mine", "unknown option --project"),
        ("--engine spark --runner=DirectRunner", "are Beam's"),
        ("--engine spark --conf memory", "KEY=VALUE"),
        ("--runner=DaskRunner", "wrong results"),
    ],
)
def test_a_wrong_option_is_an_error(arguments, message):
    with pytest.raises(UserError, match=message):
        beam_options(choose_engine(arguments.split()).beam_arguments)


def test_beams_own_options_are_accepted():
    engine = choose_engine(["--runner", "direct", "--no_use_public_ips", "--experiment", "x", "--dry_run=False"])
    assert (engine.name, engine.dry_run) == ("local", False)
    assert beam_options(engine.beam_arguments).get_all_options()["experiments"] == ["x"]


@pytest.mark.parametrize(("option", "status"), [("--dry_run", 0), ("--formts=tsv", 1), ("--runner=Nonesuch", 1)])
def test_a_dry_run_or_a_mistake_touches_nothing(option, status, tmp_path):
    run = run_build("--input", EXAMPLES, "--output", tmp_path / "out", option)
    assert run.returncode == status
    assert "Traceback" not in run.stderr
    assert not (tmp_path / "out").exists()


def test_a_bug_shows_the_workers_traceback_alone():
    with Pool(1) as pool, pytest.raises(TaskError) as failure:
        pool.map("Fail", int, [None], lambda *state: None)
    assert str(failure.value).count("Traceback") == 1
    assert str(failure.value).splitlines()[-1].startswith("TypeError")


def test_the_driver_of_a_local_run_contacts_nothing_and_loads_no_cloud_client(tmp_path):
    run = python(f"""
import sys
from pipelines.cli import main

def audit(event, arguments):
    # urllib3 binds to ::1 once, to learn whether there is IPv6.
    if event in ("socket.connect", "socket.getaddrinfo", "socket.bind") and arguments[1] != ("::1", 0):
        print(event, arguments, file=sys.stderr)

sys.addaudithook(audit)
main(["build", "--input", "examples/lectures/physics", "--output", "{tmp_path}", "--formats", "parquet"])
assert not {{"apache_beam", "boto3", "google.auth", "pandas", "pyspark"}} & sys.modules.keys()
""")
    assert (run.returncode, run.stderr) == (0, "")
