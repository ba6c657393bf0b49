import polars as pl
import pytest

from schemas.row import conform, row_schema


@pytest.fixture(scope="session")
def rows():
    """Hindi-Bengali rows with every kind of value: null, empty, negative, and long enough for each size of length."""
    columns = {
        "hi": ["ऊष्मा बहती है।", '=1+1 "क" & <ख>', "क" * 6000],
        "bn": ["তাপ বয়।", "NA", "খ" * 50],
        "hi_origin": ["original", "machine", "post-edited"],
        "hi_before_edit": [None, None, "ख"],
        "hi_recognised": [None, True, False],
        "id": ["007", "1e5", "ff"],
        "document": ["course/lec1"] * 3,
        "position": [1, 300, 1 << 40],
        "start": [0.0, None, 12.5],
        "score": [-0.25, None, 1.0],
    }
    return conform(pl.DataFrame(columns), row_schema(("hi", "bn")))
