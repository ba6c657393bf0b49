"""The cells of a dataset that can be reviewed. Their text is read when it is asked for."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

from pipelines.review.cell import ReviewCell, read_cells, read_unedited
from pipelines.review.directions import ReviewDirection, directions
from pipelines.review.queues import MOST_LETTERS, Entry, entries
from schemas.edits import CellKey, Queue
from schemas.errors import UserError
from transforms.storage.dataset import Dataset, ShardFile
from transforms.storage.lookup import find_ids, read_each


class DatasetCells:
    """A cell is judged against its corpus's first language, and shares that row's score and fate."""

    def __init__(self, dataset: Dataset, languages: tuple[str, ...] = ()) -> None:
        found = directions(dataset)
        available = [code for code in dataset.languages if any(code == direction.language for direction in found)]
        if not available:
            raise UserError(f"{dataset.folder} has one language, so there is no translation to review")
        if unknown := set(languages) - set(available):
            raise UserError(f"cannot review {min(unknown)}: choose from {', '.join(available)}")
        self.languages = languages or tuple(available)
        shards = "".join(file.sha256 for file in dataset.manifest.all_files() if file.path.endswith(".parquet"))
        self.checksum = hashlib.sha256(shards.encode()).hexdigest()[:16]
        self._directions = [direction for direction in found if direction.language in self.languages]
        self._queues: dict[tuple[Queue, tuple[str, ...]], tuple[list[Entry], Iterator[Entry]]] = {}
        # Rows that have been read before need no search.
        self._known: dict[str, Entry] = {}

    def queue(self, name: Queue, languages: Sequence[str] = ()) -> Iterator[Entry]:
        chosen = tuple(languages or self.languages)
        offered = [found for found in self._directions if found.language in chosen and not found.redundant]
        listed, rest = self._queues.setdefault((name, chosen), ([], entries(offered, name)))
        for turn in count():
            try:
                if turn == len(listed):
                    listed.extend(islice(rest, 1))
            except UserError:
                # The generator is spent, and would make the queue look finished.
                del self._queues[name, chosen]
                raise
            if turn == len(listed):
                return
            yield listed[turn]

    def row(self, row_id: str) -> list[ReviewCell]:
        if not (entry := self._known.get(row_id) or self._find(row_id)):
            raise UserError(f"no row has the id {row_id}")
        return self.rows([entry])[0]

    def rows(self, wanted: Sequence[Entry], languages: Sequence[str] = ()) -> list[list[ReviewCell]]:
        """For each entry, its cell and the other languages' cells of the same source."""
        self._known |= {entry.id: entry for entry in wanted}
        rows: list[dict[str, ReviewCell]] = [{} for _ in wanted]
        for direction in self._directions:
            if languages and direction.language not in languages:
                continue
            # A pair's cell stands for those of the same id in a wider corpus, whose text may differ.
            lacking = [
                (row, entry)
                for row, entry in zip(rows, wanted, strict=True)
                if direction.language not in row and entry.direction.source == direction.source
                if entry.direction.redundant or not direction.redundant
            ]
            found = read_cells(direction, [entry for _, entry in lacking]) if lacking else {}
            for row, entry in lacking:
                if entry.id in found:
                    row[direction.language] = found[entry.id]
        return [[row[code] for code in self.languages if code in row and _fits(row[code])] for row in rows]

    def unedited_texts(self, wanted: Sequence[Entry]) -> dict[CellKey, str]:
        """Much quicker than `rows`."""
        by_shard: dict[ShardFile, dict[ReviewDirection, list[str]]] = defaultdict(lambda: defaultdict(list))
        for entry in wanted:
            if entry.place.shard:
                by_shard[entry.place.shard][entry.direction].append(entry.id)

        def read(shard: ShardFile) -> list[dict[CellKey, str]]:
            return [read_unedited(shard, direction, ids) for direction, ids in by_shard[shard].items()]

        return {key: text for found in read_each(read, by_shard) for texts in found for key, text in texts.items()}

    def _find(self, row_id: str) -> Entry | None:
        shards = list(dict.fromkeys(shard for direction in self._directions for shard in direction.shards))
        if not (place := find_ids(shards, [row_id]).get(row_id)):
            return None
        # A row may be in some corpora only.
        candidates = (Entry(row_id, direction, place) for direction in self._directions)
        return next((entry for entry in candidates if row_id in read_cells(entry.direction, [entry])), None)


def _fits(cell: ReviewCell) -> bool:
    return max(len(cell.source), len(cell.text)) <= MOST_LETTERS
