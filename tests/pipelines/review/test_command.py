import json
import re
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from pipelines.commands.review import main
from schemas.errors import UserError
from tests.building import ROOT
from tests.reviewing import PUSH
from transforms.edits.store import read_edits


def test_a_decision_survives_the_servers_death_and_a_closed_page_frees_its_row(folder):
    def post(path, **body):
        request = Request(f"{url}api/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    command = [sys.executable, "-m", "pipelines.cli", "review", folder / "out", "--languages", "Hindi"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            post("row", tab="closed")
            post("hold", tab="closed")
            (cell,) = post("row", tab="open")["cells"]
            post("save", tab="open", id=cell["id"], actions={"hi": {"text": "सुधार", "version": cell["version"]}})
        finally:
            server.kill()
    assert read_edits(str(folder / "out" / "edits.sqlite")).select("source", "after").rows() == [(PUSH, "सुधार")]


def test_a_mistyped_folder_is_not_made_and_a_bucket_needs_a_local_file(tmp_path):
    with pytest.raises(UserError, match="not a finished dataset"):
        main([str(tmp_path / "nothing")])
    assert not list(tmp_path.iterdir())
    with pytest.raises(UserError, match="name a local file with --edits"):
        main(["s3://bucket/corpus"])
