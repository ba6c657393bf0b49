import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pipelines.output import lock
from pipelines.output.lock import locked, publishing
from schemas.errors import UserError
from tests.building import make_job
from tests.fakes.buckets import BUCKETS
from transforms import storage


@pytest.fixture(scope="module", params=["disk", *BUCKETS])
def store(request, tmp_path_factory):
    if request.param == "disk":
        yield tmp_path_factory.mktemp("store")
    else:
        with BUCKETS[request.param]() as url:
            yield url


@pytest.fixture
def place(store, monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.2)
    return make_job("input", f"{store}/{uuid.uuid4().hex}").place


def test_a_second_run_is_refused_until_the_first_ends(place):
    second = replace(place, token="second")
    with locked(place):
        with pytest.raises(UserError, match="another run is writing"), locked(second):
            pass
        with publishing(place, claimed=True):
            pass
    with locked(second), publishing(second, claimed=True):
        assert storage.read_bytes(f"{place.work}/owner") == b"second"


def test_a_job_that_outlives_its_driver_publishes_only_if_no_run_has_followed(place):
    with locked(place):
        pass
    with publishing(place, claimed=True):
        pass
    with locked(replace(place, token="newer")):
        pass
    with pytest.raises(UserError, match="a newer run has taken over"), publishing(place, claimed=True):
        pass


def test_the_lease_of_a_killed_run_lapses(place, monkeypatch):
    if storage.is_local(place.output):
        pytest.skip("the system frees a file's lock")
    monkeypatch.setattr(lock, "LAPSE_SECONDS", 0.5)
    for name in ("lock", "publishing"):
        storage.write_bytes(f"{place.work}/{name}/dead", b"never renewed")
    with locked(place):
        pass
    assert list(storage.find(place.work)) == [f"{place.work}/owner"]


def test_attempts_to_publish_take_turns(place):
    def count(_):
        with publishing(place, claimed=True):
            storage.write_bytes(f"{place.output}/count", storage.read_bytes(f"{place.output}/count") + b"1")

    storage.write_bytes(f"{place.output}/count", b"")
    with locked(place), ThreadPoolExecutor(3) as threads:
        list(threads.map(count, range(3)))
    assert storage.read_bytes(f"{place.output}/count") == b"111"


def test_a_pipeline_without_our_driver_cannot_publish_over_a_run(place):
    theirs = replace(place, token="theirs")
    with locked(place), pytest.raises(UserError, match="another run"), publishing(theirs, claimed=False):
        pass
