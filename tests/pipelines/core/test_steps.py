"""A step sees only what it declares, and its cache key follows from that."""

import importlib.util
import sys
from dataclasses import replace
from functools import reduce

import pytest

from pipelines.core import keys
from pipelines.core.driver import Driver
from pipelines.core.records import Note, Part
from pipelines.core.step import Gather, Map
from pipelines.packages import ROOT
from pipelines.plan import plan
from schemas.options import setting_fields
from schemas.settings import Settings
from tests.building import make_job
from transforms.filters.choose import BUILT_IN

PART = Part(file="", rows=0, order=("a", 0))


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    options = {"languages": "en,hi,bn", "formats": "arrow", "translator": "google:test", "pivot": True}
    return make_job(folder / "in", folder / "out", "adequacy.model=labse", exclude=folder / "test", **options)


@pytest.fixture(scope="module")
def steps(job):
    return [step for step in plan(job) if step.cached]


def changed(section, key):
    name, _, inner = key.partition(".")
    return section.model_copy(update={name: changed(getattr(section, name), inner) if inner else "another value"})


def sees(step, key):
    try:
        reduce(getattr, key.split("."), step.context.settings)
    except AttributeError:
        return False
    return True


@pytest.mark.parametrize("key", setting_fields(Settings))
def test_a_setting_changes_the_key_of_exactly_the_steps_that_can_see_it(job, steps, key):
    other = replace(job, settings=changed(job.settings, key))
    for step in steps:
        assert (step.for_job(other).context.key != step.context.key) == sees(step, key), step.name


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in BUILT_IN for name in kind.model_fields])
def test_a_filters_setting_changes_the_steps_that_decide_but_not_those_before(job, steps, kind, name):
    filters = [own.model_copy(update={name: 77}) if isinstance(own, kind) else own for own in job.filters]
    other = {step.name: step.context.key for step in plan(replace(job, filters=tuple(filters)))}
    redone = {step.name for step in steps if other[step.name] != step.context.key}
    assert {"Find missing cells", "Learn adequacy", "Measure", "Filter"} <= redone
    assert not {"Read bitexts", "Read lectures", "Align", "Mend shifts"} & redone


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (lambda work: [work.settings.pivot], AttributeError, "pivot"),
        (lambda work: [work.settings.split.dev], AttributeError, "dev"),
        (lambda work: work.all(Part), LookupError, "does not declare that it reads or joins Part"),
        (lambda work: [PART], TypeError, "does not declare that it gives Part"),
    ],
)
def test_what_is_not_declared_cannot_be_used(job, task, error, message):
    step = Gather("Stray", task, gives=(Note,), settings=("split.test",), cached=False).for_job(job)
    with pytest.raises(error, match=message):
        Driver().run_plan([step], [PART])


class Marked(Part):
    mark: str


def mark(work, part):
    marked.append(part)
    yield Marked(**part.model_dump(), mark="x")


marked = []


def test_a_subclass_of_part_resumes_and_a_collection_that_is_only_read_stays(job):
    steps = Map("Mark", mark, takes=Part, gives=(Part,)), Gather("Look", lambda work: (), reads=(Part,), cached=False)
    for _ in range(2):
        made = Driver().run_plan([step.for_job(job) for step in steps], [PART])
        assert [record.mark for record in made if isinstance(record, Part)] == ["x"]
    assert len(marked) == 1


def test_a_users_step_is_keyed_on_its_code(job, tmp_path, monkeypatch):
    found = []
    for body in ("yield part", "yield part", "yield from ()"):
        (tmp_path / "own.py").write_text(f"def task(work, part):\n    {body}\n")
        spec = importlib.util.spec_from_file_location("own", tmp_path / "own.py")
        monkeypatch.setitem(sys.modules, "own", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        found.append(Map("Own", module.task, takes=Part).for_job(job).context.key)
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    ("edited", "redone", "spared"),
    [
        ("pipelines/report/summary.py", "Write shards", "Filter"),
        ("transforms/splits/deduplicate.py", "Find duplicates", "Align"),
        ("transforms/text/words.py", "Measure", None),
        ("schemas/languages/__init__.py", "Read bitexts", None),
    ],
)
def test_an_edit_to_our_source_discards_only_the_work_that_it_can_reach(
    job, steps, monkeypatch, edited, redone, spared
):
    real = keys._module
    monkeypatch.setattr(
        keys, "_module", lambda file: ("edited", real(file)[1]) if file == ROOT / edited else real(file)
    )
    differ = {step.name for step in steps if step.for_job(job).context.key != step.context.key}
    assert redone in differ
    assert spared not in differ
