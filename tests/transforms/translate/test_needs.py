import os
import shutil
from hashlib import sha1

import huggingface_hub
import pytest

from schemas.translation import TranslateSettings
from tests.fakes import tiny_models
from tests.fakes.buckets import gcs_bucket
from tests.fakes.chat import FakeChat, fault
from tests.fakes.server import NOT_FOUND, FakeServer, Reply
from transforms.translate import pretrained
from transforms.translate.convert import import_transformers
from transforms.translate.load import load_translator
from transforms.translate.needs import stage_translator, translator_extra, translator_needs, translator_secrets

SETTINGS, PAIRS = TranslateSettings(threads=1), [("en", "hi")]
WATER = tiny_models.SENTENCES[0]


def _head(handler):
    """The reply to a GET, on a connection that then closes, so that its body is never read."""
    handler.do_GET()
    handler.close_connection = True


class FakeHub(FakeServer):
    """Serves the files of a folder as every repository's."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._server.RequestHandlerClass = type("Handler", (self._server.RequestHandlerClass,), {"do_HEAD": _head})

    def answer(self, request):
        if "BPCC" in request.path:
            return Reply(b"", 401, {"X-Error-Code": "GatedRepo", "Connection": "close"})
        if "/tree/" in request.path:
            return Reply([])
        if "/resolve/" not in request.path:
            return Reply({"id": "a/b", "sha": "1" * 40, "siblings": []}) if "/api/" in request.path else NOT_FOUND
        path, commit = self.folder / request.path.rpartition("/")[2], {"X-Repo-Commit": "1" * 40, "Connection": "close"}
        if not path.is_file():
            return Reply(b"", 404, {"X-Error-Code": "EntryNotFound", **commit})
        return Reply(path.read_bytes(), headers={"ETag": f'"{sha1(path.read_bytes()).hexdigest()}"', **commit})


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """Like NLLB's, it has no safetensors."""
    import torch

    folder = tmp_path_factory.mktemp("checkpoint")
    model, _ = tiny_models.build("marian", folder)
    (folder / "model" / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "model" / "pytorch_model.bin")
    return folder / "model"


@pytest.fixture
def hub(checkpoint, tmp_path, monkeypatch):
    fake = FakeHub(checkpoint)
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", fake.url)
    template = fake.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    yield fake
    fake.close()


def lacks(spec, cache, settings=SETTINGS, pairs=PAIRS):
    return [need.lack for need in translator_needs(spec, settings, str(cache), pairs) if need.lack]


def test_a_gated_model_is_named_before_any_download(hub, tmp_path):
    (lack,) = lacks("indictrans2", tmp_path)
    assert "accept the terms at https://huggingface.co/datasets/ai4bharat/BPCC and set HF_TOKEN" in lack
    assert len(lacks("indictrans2", tmp_path, pairs=[("hi", "bn")])) == 2
    assert lacks("a/b", tmp_path) == []


def test_a_server_a_folder_and_an_extra_are_checked(tmp_path, monkeypatch):
    chat = FakeChat()
    settings = TranslateSettings(endpoint=chat.endpoint)
    assert lacks("chat:test", tmp_path, settings) == []
    chat.fail("", fault(401))
    assert "OPENAI_API_KEY" in lacks("chat:test", tmp_path, settings)[0]
    chat.close()
    assert not chat.bodies
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret")
    assert [translator_secrets(spec, settings) for spec in ("chat:test", "nllb")] == [["OPENAI_API_KEY"], []]
    assert [translator_extra(spec) for spec in ("chat:a", "google:a", "nllb", "a.py:A")] == [
        *("chat", "google", "translate", None)
    ]
    assert lacks("./gone", tmp_path) == ["there is no model folder ./gone"]
    assert "holds no model" in lacks(str(tmp_path), tmp_path)[0]
    monkeypatch.setattr("transforms.translate.needs.find_spec", lambda module: None)
    assert lacks("chat:test", tmp_path) == ["run: pip install '.[chat]'"]


@pytest.mark.parametrize("by_name", [True, False])
def test_a_staged_model_needs_no_hub_and_is_downloaded_once(hub, checkpoint, by_name, tmp_path, monkeypatch):
    second_downloads = []
    import_transformers()
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(
        "transformers.modeling_utils.auto_conversion", lambda *given, **_: second_downloads.append(given)
    )
    spec = "a/b" if by_name else str(checkpoint)
    with gcs_bucket() as bucket:
        staged = stage_translator(spec, SETTINGS, f"{bucket}/cache", PAIRS)
        here = load_translator(spec, SETTINGS, f"{bucket}/cache")
        assert (second_downloads, "DISABLE_SAFETENSORS_CONVERSION" in os.environ) == ([], False)
        # A worker has an empty disk.
        shutil.rmtree(os.environ["EDU_CORPUS_CACHE"])
        monkeypatch.setattr(pretrained, "convert", pytest.fail)
        monkeypatch.setattr(pretrained, "describe", pytest.fail)
        hub.requests.clear()
        assert lacks(staged, f"{bucket}/cache") == []
        there = load_translator(staged, SETTINGS, f"{bucket}/cache")
        assert there.translate([WATER["en"]], "en", "hi") == [WATER["hi"]]
    assert (there.name, there.fingerprint(), hub.requests) == (here.name, here.fingerprint(), [])
