import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from schemas.crawl import CrawlSettings
from schemas.lecture import Provenance
from tests.fakes.services import Services
from transforms.crawl.run import crawl


@dataclass
class Crawls:
    """Runs crawls of the fakes into one folder, and reads that back."""

    services: Services
    folder: Path

    def __call__(self, *inputs, languages=("en", "hi", "bn"), limit=None, given=None, **changes):
        """The report of the only input, or a list of reports."""
        settings = CrawlSettings(**self.services.settings(**changes))
        sources = dict.fromkeys(map(str, inputs), Provenance(**given or {}))
        reports = list(crawl(sources, str(self.folder), settings, languages, limit).values())
        return reports[0] if len(inputs) == 1 else reports

    def lecture(self, input, **options):
        (outcome,) = self(input, **options).lectures.values()
        return outcome

    def tracks(self):
        paths = (path.relative_to(self.folder).as_posix() for path in self.folder.glob("[!.]*/[!.]*"))
        return sorted(path for path in paths if not path.endswith(".lecture.json"))

    def read(self, name):
        (path,) = self.folder.glob(f"*/{name}")
        return path.read_bytes()

    def sidecar(self, name="*"):
        return json.loads(self.read(f"{name}.lecture.json"))

    def captions(self, name):
        return [event["segs"][0]["utf8"] for event in json.loads(self.read(f"{name}.json3"))["events"]]


@pytest.fixture
def crawls(services, tmp_path):
    return Crawls(services, tmp_path / "lectures")
