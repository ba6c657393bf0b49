"""Rows that the page may show. A summary only points at them, and the few that win are read when the page is made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Pick(NamedTuple):
    """The lowest win. Ids are hashes, so among equal ranks they make a random sample."""

    rank: float
    id: int
    row: int
    # Filled in when the summaries are added up.
    shard: int = 0


def lowest(
    places: NDArray[np.intp], ids: NDArray[np.uint64], count: int, ranks: NDArray[np.float64] | None = None
) -> list[Pick]:
    """Of the rows at these places, which have these ranks. `ids` has the id of every row of the shard."""
    if not len(places):
        return []
    # Only the rows that can win are sorted.
    keys = ids[places] if ranks is None else ranks
    last = min(count, len(keys)) - 1
    contenders = np.flatnonzero(keys <= np.partition(keys, last)[last])
    places, ranks = places[contenders], np.zeros(len(contenders)) if ranks is None else ranks[contenders]
    order = np.lexsort((ids[places], ranks))[:count]
    return list(map(Pick, ranks[order].tolist(), ids[places[order]].tolist(), places[order].tolist()))
