"""Give every document a name of its own. Row ids and splits go by it, so a name that was given once is kept."""

from collections import Counter
from collections.abc import Sequence
from posixpath import join
from typing import NamedTuple

import xxhash

from transforms.read.files import InputFile, readable


class EarlierDocument(NamedTuple):
    """What an earlier dataset called a document."""

    name: str
    # The `location` of each of its files, the leading one first. A dataset that did not record them has none.
    paths: tuple[str, ...] = ()
    # Its `source` column.
    source: str | None = None


class Unnamed(NamedTuple):
    # The names that it could have, the best first.
    spellings: list[str]
    paths: list[str]
    source: str


def location(file: InputFile) -> str:
    """A hash of where the file lies. The manifest is published, and a path tells of the user's machine."""
    return xxhash.xxh3_64_hexdigest(readable(f"{file.url}/{file.member}" if file.member else file.url).encode())


def spellings(name: str, file: InputFile, root: str) -> list[str]:
    """Ever longer names for a document whose leading file is `file`, below the input folder `root`."""
    folders = readable(root).split("/")
    longer = ("/".join([*folders[-depth:], file.name]) for depth in range(1, len(folders) + 1))
    return [name, join(folders[-1], name), file.name, *longer]


def distinct_names(documents: list[Unnamed], earlier: Sequence[EarlierDocument]) -> list[str]:
    """A document keeps its earlier name. Where new ones share a name, each gets a longer one."""
    names = _earlier_names(documents, earlier)
    uses = Counter(name for at, new in enumerate(documents) if at not in names for name in set(new.spellings))
    taken = set(names.values())
    for at, document in enumerate(documents):
        if at not in names:
            free = (name for name in document.spellings if uses[name] == 1 and name not in taken)
            names[at] = next(free, f"{document.spellings[0]}#{document.paths[0]}")
    return [names[at] for at in range(len(documents))]


def _earlier_names(documents: list[Unnamed], earlier: Sequence[EarlierDocument]) -> dict[int, str]:
    """A document is known again by its files, or else, if they have moved, by its name and its source."""
    earlier = sorted(earlier, key=lambda document: (document.name, document.paths, document.source or ""))
    by_path = {path: at for at, document in enumerate(documents) for path in document.paths}
    by_name: dict[tuple[str, str | None], list[int]] = {}
    for at, document in enumerate(documents):
        for name in set(document.spellings):
            by_name.setdefault((name, document.source), []).append(at)

    claims = [(old.name, by_path.get(old.paths[0])) for old in earlier if old.paths]
    claims += [(old.name, by_path.get(path)) for old in earlier for path in old.paths[1:]]
    names: dict[int, str] = {}
    given: set[str] = set()
    for name, place in claims:
        if place is not None and place not in names and name not in given:
            names[place] = name
            given.add(name)
    for old in earlier:
        alike = [at for at in by_name.get((old.name, old.source), []) if at not in names]
        # `a/lec` is the name of that path before it is a longer name for `lec` in the input `a`.
        alike = [at for at in alike if documents[at].spellings[0] == old.name] or alike
        if len(alike) == 1 and old.name not in given:
            names[alike[0]] = old.name
            given.add(old.name)
    return names
