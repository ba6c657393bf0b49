"""How many rows of each source the lexicon is learnt from."""

from collections.abc import Mapping

import numpy as np


def quotas(sizes: Mapping[str, int], wanted: int) -> dict[str, float]:
    """Half of the sample is shared equally, so that every source is seen, and half by size.

    What a small source cannot supply goes to the others.
    """
    rows = np.array(list(sizes.values()), np.float64)
    weights = 1 / len(rows) + rows / rows.sum()
    full = np.zeros(len(rows), np.bool_)
    found = rows
    while not full.all():
        found = np.where(full, rows, (wanted - rows[full].sum()) * weights / weights[~full].sum())
        if not (over := ~full & (found >= rows)).any():
            break
        full |= over
    return dict(zip(sizes, np.minimum(found, rows).tolist(), strict=True))
