import pytest

from transforms.text import langid

TEXT = "ऊष्मा गर्म वस्तु से ठंडी वस्तु की ओर बहती है।"


@pytest.mark.parametrize("writable", [True, False])
def test_scores_are_those_of_the_shipped_model_with_or_without_a_cache(tmp_path, monkeypatch, writable):
    (tmp_path / "file").touch()
    cache = tmp_path / ("cache" if writable else "file")
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: str(cache))
    monkeypatch.setattr(langid, "_identifier", langid._identifier.__wrapped__)
    assert langid.langid_scores(TEXT) == dict(reversed(langid._as_shipped().rank(TEXT)))
    assert any(tmp_path.rglob("*.npy")) == writable
