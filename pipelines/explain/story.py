"""Put into words where rows came from and where they went."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import polars as pl

from pipelines.explain.search import Found, all_shards
from pipelines.output.advice import reasons_of, remedies
from pipelines.web.places import clock, link
from schemas import columns
from schemas.languages import get_language
from schemas.manifest import Manifest
from schemas.row import PROVENANCE
from transforms.storage.dataset import Dataset, ShardFile
from transforms.storage.lookup import RowPlace, documents_among, find_ids, rows_around

NEAREST_SHOWN, PROBLEMS_SHOWN = 3, 5
# Details name the row that took this one's place.
_OTHER_ROW = re.compile(r"\brow ([0-9a-f]{16})\b")

Line = dict[str, Any]


def tell(dataset: Dataset, found: Found, most: int) -> Iterator[str]:
    shown = dict(islice(found.places.items(), min(most, NEAREST_SHOWN) if found.how == "likeness" else most))
    rows = _lines_by_id(dataset, shown)
    details = " ".join(line["detail"] or "" for lines in rows.values() for line in lines)
    named = set(_OTHER_ROW.findall(details))
    known = {row_id: found.places[row_id] for row_id in named & found.places.keys()}
    rivals = _lines_by_id(dataset, known | find_ids(all_shards(dataset), named - known.keys()))
    yield from _heading(found, len(shown))
    for row_id in shown:
        yield ""
        yield from _origin(_merged(rows[row_id]), dataset.languages)
        yield from _fates(rows[row_id], rivals, dataset)
    if found.how == "likeness":
        yield from _gaps(dataset.manifest)


def _shards(dataset: Dataset, corpus: str) -> list[ShardFile]:
    return dataset.shards(corpus) + dataset.rejected_shards()


def _lines_by_id(dataset: Dataset, places: Mapping[str, RowPlace]) -> dict[str, list[Line]]:
    """A line for each row in each corpus that has it. Pairs come first."""
    cells = (name for code in dataset.languages for name in columns.of_cell(code))
    names = ["corpus", "split", "reason", "detail", *PROVENANCE, *cells]
    found: dict[str, list[Line]] = {}
    for corpus in sorted(dataset.corpora, key=lambda name: len(dataset.corpora[name])) if places else ():
        rows = rows_around(_shards(dataset, corpus), list(places.values()), 0, names, corpus)
        for line in rows.filter(pl.col("id").is_in(list(places))).iter_rows(named=True):
            found.setdefault(line["id"], []).append(line)
    return found


def _merged(lines: list[Line]) -> Line:
    return {name: next((line[name] for line in lines if line[name] is not None), None) for name in lines[0]}


def _heading(found: Found, shown: int) -> Iterator[str]:
    count = len(found.places)
    if found.how == "likeness" or not count:
        asked = "id" if found.how == "id" else "text or id"
        yield f"No row has this {asked}." + (" The nearest:" if count else "")
        return
    rows = "1 row has" if count == 1 else f"{count:,} rows have"
    heading = f"{'At least ' * found.more}{rows} this {'text' if found.how == 'fragment' else found.how}"
    heading += f", and {found.within:,} more within a longer one" if found.within else ""
    yield heading + (f". Showing {shown}; --limit shows more." if shown < count else ".")
    if found.unsearched:
        yield f"The search stopped early, with {found.unsearched:,} lines to go; --all searches them too."


def _origin(row: Line, languages: tuple[str, ...]) -> Iterator[str]:
    yield f"Row {row['id']}"
    for code in languages:
        text, origin, translator, before = (row[name] for name in columns.of_cell(code))
        if text is None:
            continue
        making = [fact for fact in (origin, translator) if fact not in (None, "original")]
        yield _labelled(code, (text or "(no text)") + (f"  [{', '.join(making)}]" if making else ""))
        if before not in (None, text):
            yield _labelled("", f"before the edit: {before}")
    yield _labelled("from", _place(row))
    facts = [f"{name} {row[name]}" for name in ("source", "course", "title", "domain", "licence") if row[name]]
    for text in filter(None, (", ".join(facts), link(row) or row["url"])):
        yield _labelled("", text)


def _place(row: Line) -> str:
    times = "-".join(clock(row[name]) for name in ("start", "end") if row[name] is not None)
    return f"{row['document']}, position {row['position']}" + (f", at {times}" if times else "")


def _fates(lines: list[Line], rivals: dict[str, list[Line]], dataset: Dataset) -> Iterator[str]:
    """Corpora in which the row fared alike are told together."""
    by_corpus, row = {line["corpus"]: line for line in lines}, _merged(lines)
    stories: dict[tuple[str, ...], list[str]] = {}
    for corpus, members in dataset.corpora.items():
        if line := by_corpus.get(corpus):
            other_texts = [
                f"its {code} here: {line[code] or '(no text)'}" for code in members if line[code] != row[code]
            ]
            story, score = (*_fate(line, rivals, dataset.manifest), *other_texts), line["score"]
        else:
            story, score = _absence(row, corpus, dataset), None
        stories.setdefault(story, []).append(corpus + ("" if score is None else f" (score {score:.2f})"))
    for (verdict, *reasons), names in stories.items():
        yield _labelled("in", f"{', '.join(names)}: {verdict}")
        yield from (_labelled("", f"  {reason}") for reason in reasons)


def _absence(row: Line, corpus: str, dataset: Dataset) -> tuple[str, ...]:
    members = dataset.corpora[corpus]
    if not any(row[code] for code in members):
        return ("not counted: it has no text in these languages",)
    lacks = " or ".join(get_language(code).name for code in members if row[code] is None)
    if lacks and not documents_among(_shards(dataset, corpus), [row["document"]], corpus):
        return f"not counted: its document has no {lacks}", "to change that: --translator"
    return ("its text is in rows with other ids: search for the text to see them",)


def _fate(line: Line, rivals: dict[str, list[Line]], manifest: Manifest) -> Iterator[str]:
    if not (reason := line["reason"]):
        yield f"kept, in {line['split']}"
        return
    yield f"rejected as {reason}"
    known = reasons_of(manifest).get(reason)
    meaning = known.meaning if known else reason
    yield meaning + (f" ({line['detail']})" if line["detail"] else "")
    for other in filter(None, map(rivals.get, _OTHER_ROW.findall(line["detail"] or ""))):
        here = next((found for found in other if found["corpus"] == line["corpus"]), other[0])
        fate = f"rejected as {here['reason']}" if here["reason"] else f"kept in {here['split']}"
        yield f"that row is from {_place(here)}, and was {fate}:"
        yield f"  {next(filter(None, map(_merged(other).get, manifest.languages)), '')}"
    yield f"to change that: {'; '.join(remedies(reason, manifest)) or 'no setting does'}"


def _gaps(manifest: Manifest) -> Iterator[str]:
    documents = manifest.documents
    causes = {
        "could not be read": [f"{problem.path}: {problem.reason}" for problem in documents.failed],
        "were not fetched": [f"{problem.path}: {problem.reason}" for problem in documents.not_fetched],
        "reach no corpus, for want of --translator": [
            f"{unused.document}: lacks {', '.join(unused.lacks)}" for unused in documents.unused
        ],
        "were skipped": [f"{count:,}: {reason}" for reason, count in documents.skipped.items()],
    }
    for cause, items in causes.items():
        if items:
            yield from ("", f"It may be in documents that {cause}:")
            yield from (f"  {item}" for item in items[:PROBLEMS_SHOWN])
            if len(items) > PROBLEMS_SHOWN:
                yield f"  and {len(items) - PROBLEMS_SHOWN:,} more, in manifest.json"
    if limit := manifest.settings.get("limit"):
        yield from ("", f"The build read only its first {limit:,} documents (--limit).")


def _labelled(label: str, text: str) -> str:
    return f"  {label:<4} {text}"
