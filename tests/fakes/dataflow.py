"""Dataflow's REST service on loopback. It runs a submitted job from what was staged, and from nothing else."""

import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile

from tests.building import ROOT
from tests.fakes.server import FakeServer, Reply
from transforms import storage

WORKER = """
import sys
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
import pipelines

assert pipelines.__file__.startswith(sys.argv[1]), pipelines.__file__
# A worker has no library that only converts models.
sys.modules.update(torch=None, transformers=None)
job = beam_runner_api_pb2.Pipeline.FromString(sys.stdin.buffer.read())
for environment in job.components.environments.values():
    environment.CopyFrom(beam_runner_api_pb2.Environment(urn="beam:env:embedded_python:v1"))
FnApiRunner().run_via_runner_api(job, PipelineOptions([]))
"""


class FakeDataflow(FakeServer):
    def __init__(self, folder):
        super().__init__()
        # Beam speaks plain REST only to this name.
        self.endpoint = self.url.replace("127.0.0.1", "localhost")
        self.folder, self.jobs, self.errors, self.warnings = folder, [], [], []
        self.state, self.starts_jobs = "JOB_STATE_RUNNING", True
        self.worker_variables = {}

    def options_for(self, bucket):
        return [
            *("--runner=DataflowRunner", "--project=lectures", "--region=asia-south1", f"--temp_location={bucket}/tmp"),
            f"--dataflow_endpoint={self.endpoint}",
            # Listing this environment's packages for the job's log takes longer than all the rest.
            "--experiments=disable_logging_submission_environment",
        ]

    def answer(self, request):
        if request.path.endswith("/messages"):
            messages = [
                {"time": "2030-01-01T00:00:00Z", "messageImportance": f"JOB_MESSAGE_{importance}", "messageText": text}
                for importance, texts in (("WARNING", self.warnings), ("ERROR", self.errors))
                for text in texts
            ]
            return Reply({"jobMessages": messages})
        if request.path.endswith("/jobs"):
            self.jobs.append(json.loads(request.body))
            self.state = "JOB_STATE_RUNNING"
            if self.starts_jobs:
                threading.Thread(target=self.run, args=(self.jobs[-1],), daemon=True).start()
        elif request.body:
            self.state = "JOB_STATE_CANCELLED"
        return Reply({"id": "job-1", "currentState": self.state})

    def wheel(self, job):
        packages = job["environment"]["workerPools"][0]["packages"]
        [location] = [package["location"] for package in packages if package["name"].endswith(".whl")]
        path = self.folder / location.rpartition("/")[2]
        path.write_bytes(storage.read_bytes(location.replace("storage.googleapis.com/", "gs://")))
        return path

    def run(self, job):
        site = self.folder / "site"
        zipfile.ZipFile(self.wheel(job)).extractall(site)
        _reuse_compiled_code(site)
        pipeline = storage.read_bytes(job["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.getenv("PYTHONPATH")]))}
        environment |= self.worker_variables
        command = [sys.executable, "-c", WORKER, str(site)]
        worker = subprocess.run(command, input=pipeline, cwd=self.folder, env=environment, stderr=subprocess.PIPE)
        if worker.returncode:
            self.errors.append(worker.stderr.decode())
        self.state = "JOB_STATE_FAILED" if worker.returncode else "JOB_STATE_DONE"


def _reuse_compiled_code(site):
    """Spares the test a minute of Numba's compiling."""
    for path in list(site.rglob("*.py")):
        original = ROOT / path.relative_to(site)
        shutil.copystat(original, path)
        for compiled in original.parent.glob(f"__pycache__/{path.stem}.*.nb?"):
            (path.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(compiled, path.parent / "__pycache__")
