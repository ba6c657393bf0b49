import subprocess
import sys

from tests.building import ROOT, write_files

INNER = """
from transforms.arrays.compiled import compiled
STEP = {}
@compiled
def grow(number):
    return number {}
"""
OUTER = """
from made_up.inner import STEP, grow
from transforms.arrays.compiled import compiled
@compiled
def outer(number):
    return grow(number) + STEP
"""


def test_stored_code_is_reused_until_anything_in_it_changes(tmp_path):
    script = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from made_up.outer import outer; "
        "print('numba' in sys.modules, outer(10), len(outer._for_python.stats.cache_hits))"
    )

    def run(step, operation):
        write_files(tmp_path / "made_up", {"outer.py": OUTER, "inner.py": INNER.format(step, operation)})
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=ROOT, text=True).split()

    assert run(1, "* 2") == ["False", "21", "0"]
    assert run(1, "* 2") == ["False", "21", "1"]
    assert run(1, "* 3") == ["False", "31", "0"]
    assert run(2, "* 3") == ["False", "32", "0"]


def test_a_function_runs_where_its_compiled_code_cannot_be_kept(tmp_path):
    # Files stand where the folders would be made, which stops even root.
    write_files(tmp_path, {"made_up/inner.py": INNER.format(1, "+ 1"), "made_up/__pycache__": "", "home": ""})
    environment = {"HOME": str(tmp_path / "home"), "PYTHONPATH": f"{tmp_path}:{ROOT}"}
    code = "from made_up.inner import grow; print(grow(1))"
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert run.stdout == "2\n", run.stderr
