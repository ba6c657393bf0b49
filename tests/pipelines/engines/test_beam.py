import subprocess
import sys

import apache_beam as beam
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.engines.beam import BuildCorpus
from tests.building import EXAMPLES, ROOT, Built, build, make_job, write_files
from tests.running import bitext, whole


def test_the_example_adds_a_step_and_taps_the_rows(tmp_path):
    letter = "Write to the teacher at asha@example.org today.\tआज शिक्षक को asha@example.org पर पत्र लिखिए।\n"
    source = write_files(tmp_path / "in", {"a.tsv": bitext(30, 1) + letter})
    command = sys.executable, "examples/beam_pipeline.py", source, tmp_path / "out"
    run = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (run.returncode, run.stdout) == (0, "a\t31\n"), run.stderr
    built = Built(tmp_path / "out")
    texts = [row["en"] for row in built.kept("en-hi") + built.rejected("en-hi")]
    assert "Write to the teacher at EMAIL today." in texts


def test_the_whole_build_is_one_transform_with_counters(tmp_path):
    pipeline = beam.Pipeline("FnApiRunner", PipelineOptions([]))
    _ = pipeline | BuildCorpus(make_job(EXAMPLES, tmp_path / "out"))
    counters = pipeline.run().metrics().query(MetricsFilter().with_name("en-hi kept"))["counters"]
    expected = build(EXAMPLES, tmp_path / "plain")
    assert whole(tmp_path / "out") == whole(expected.folder)
    assert [counter.committed for counter in counters] == [expected.manifest["corpora"]["en-hi"]["kept"]]
