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
