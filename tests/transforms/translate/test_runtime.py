"""int8 sums overflow on an x86 CPU without VNNI, which once made a model answer in the wrong language."""

import os
import subprocess
import sys

import pytest

from tests.fakes import tiny_models
from transforms.translate import runtime


@pytest.mark.parametrize(
    ("features", "limit", "size", "expected"),
    [
        ({"sse2": True, "avx512vnni": True}, "", 1, "int8"),
        ({"sse2": True, "avx512vnni": False, "avxvnni": True}, "AVX2_VNNI", 1, "int8"),
        ({"sse2": True, "avx512vnni": False, "avxvnni": False}, "", 1, "float32"),
        ({"sse2": True, "avx512vnni": True}, "avx2", 1, "float32"),
        ({"sse2": True}, "", 11, "int8"),
        ({"neon": True}, "", 1, "int8"),
    ],
)
def test_the_precision_suits_the_cpu(features, limit, size, expected, tmp_path, monkeypatch):
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: features)
    monkeypatch.setattr(runtime, "MOST_BYTES_FOR_FLOAT32", 10)
    for name in runtime.INSTRUCTION_LIMITS:
        monkeypatch.setenv(name, limit)
    (tmp_path / "model.bin").write_bytes(bytes(size))
    assert runtime.cpu_compute_type(tmp_path) == expected


def test_a_model_keeps_to_its_language_without_vnni(tmp_path):
    tiny_models.build_indictrans(tmp_path)
    command = [sys.executable, "-m", "pipelines.cli", "translate", "--model", tmp_path, "--from", "en", "--to", "bn"]
    limits = {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
    output = subprocess.check_output(command, input="The water is cold.", text=True, env=os.environ | limits)
    assert output == "জল ঠান্ডা।\n"
