import pytest

from schemas.errors import UserError
from schemas.languages import language_code
from schemas.manifest import parse_manifest
from schemas.options import load_settings
from schemas.settings import Settings
from tests.building import make_job
from transforms.filters.choose import choose_filters, filter_settings


def test_set_beats_an_option_which_beats_the_file(tmp_path):
    config = tmp_path / "c.toml"
    config.write_text('languages = ["en", "bn"]\nlimit = 1\n[ratio]\nmax = 3\n[length]\nmax_words = 9\n')
    assignments = ["ratio.max=4", "source.origin.Hindi=machine", "source.course=6.10", 'source.columns={src="en"}']
    settings = load_settings(Settings, str(config), assignments, {"languages": "EN, hin", "limit": None})
    tables = filter_settings(choose_filters(tables=settings.model_extra))
    assert (settings.languages, settings.limit) == (("en", "hi"), 1)
    assert (tables["ratio"]["max"], tables["length"]["max_words"]) == (4, 9)
    assert (settings.source.origin, settings.source.course) == ({"hi": "machine"}, "6.10")
    assert settings.source.columns == {"src": "en"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("lenght.max_words=9", "unknown setting lenght"),
        ("ratio.mx=3", r"did you mean ratio\.max"),
        ("ratio.max=wide", r"setting ratio\.max"),
        ("skip=adequcy", "cannot skip 'adequcy'"),
        ("formats=csv", "setting formats"),
        ("languages=en,qqq1", "unknown language 'qqq1'"),
        ("languages=en,eng", "named twice"),
        ("pairs=en-ta", "ta is not among --languages"),
        ("pairs=en-en", "names a language twice"),
        ("ratio", "KEY=VALUE"),
    ],
)
def test_a_mistake_is_named(assignment, message):
    with pytest.raises(UserError, match=message):
        make_job("in", "out", assignment)


@pytest.mark.parametrize(
    ("label", "code"),
    [("EN", "en"), ("hi-IN", "hi"), ("hin_Deva", "hi"), ("Bangla", "bn"), ("English (UK)", "en"), ("en_origin", None)],
)
def test_language_labels(label, code):
    assert language_code(label) == code


def test_a_newer_dataset_is_refused_by_name():
    with pytest.raises(UserError, match="needs a newer edu-corpus"):
        parse_manifest(b'{"format_version": 99, "corpora": {}}', "manifest.json")
