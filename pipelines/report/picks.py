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
    ranks = np.zeros(len(places)) if ranks is None else ranks
    if len(places) > count:
        # Only the rows that can win are sorted: those that rank before the last winner, and the lowest of its equals.
        last = np.partition(ranks, count - 1)[count - 1]
        equals = np.flatnonzero(ranks == last)
        equals = equals[np.argpartition(ids[places[equals]], min(count, len(equals)) - 1)[:count]]
        contenders = np.append(np.flatnonzero(ranks < last), equals)
        places, ranks = places[contenders], ranks[contenders]
    order = np.lexsort((places, ids[places], ranks))[:count]
    return list(map(Pick, ranks[order].tolist(), ids[places[order]].tolist(), places[order].tolist()))
