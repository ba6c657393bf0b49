"""A real server and a real, small model, which knows no Hindi: this checks the protocol, and no quality."""

import os
import socket
import subprocess
import sys
import time

import pytest

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.translate.chat.client import ChatClient
from transforms.translate.load import load_translator
from transforms.translate.sending import Allowance
from transforms.translate.sentences import SentenceTranslator

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def endpoint():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    quiet = {"OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with subprocess.Popen(command, env=os.environ | quiet) as server:
        try:
            while server.poll() is None:
                try:
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def test_a_real_model_answers_is_counted_and_is_never_kept_when_cut_off(endpoint, tmp_path):
    def translate(model=MODEL, **given):
        settings, allowance = TranslateSettings(endpoint=endpoint, retries=0, **given), Allowance(10_000)
        translator = load_translator(f"chat:{model}", settings)
        path = SentenceTranslator(translator, "fr", "en", settings, str(tmp_path), allowance=allowance)
        return path.translate(["Le chat est noir."])[0], 10_000 - allowance.left

    whole, spent = translate(answer_tokens=40)
    assert (bool(whole.text), whole.reason) == (True, None)
    assert 100 < spent < 200
    assert translate(answer_tokens=40) == (whole, 0)
    cut, _ = translate(answer_tokens=2)
    assert (cut.text, "cut off" in cut.detail) == (None, True)
    assert isinstance(ChatClient(endpoint, MODEL, 0, 60).models(), list)
    with pytest.raises(UserError, match="failed"):
        translate("another-model")
