"""Put into words where rows came from and where they went."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from pipelines.explain.search import Found
from pipelines.output.advice import remedies
from pipelines.output.published import Published, clock, link
from schemas.languages import LANGUAGES, corpora
from schemas.manifest import Manifest
from schemas.reasons import REASONS

NEAREST_SHOWN, PROBLEMS_SHOWN = 3, 5
# Details name the row that took this one's place.
_OTHER_ROW = re.compile(r"\brow ([0-9a-f]{16})\b")

Line = dict[str, Any]


def tell(dataset: Published, found: Found, most: int) -> Iterator[str]:
    ids = found.ids[: min(most, NEAREST_SHOWN) if found.how == "likeness" else most]
    rows = _lines_by_id(dataset, ids)
    details = " ".join(line["detail"] or "" for lines in rows.values() for line in lines)
    rivals = _lines_by_id(dataset, _OTHER_ROW.findall(details))
    yield from _heading(found, len(ids))
    for row_id in ids:
        yield ""
        yield from _origin(_merged(rows[row_id]), dataset.languages)
        yield from _fates(rows[row_id], rivals, dataset.manifest)
    if found.how == "likeness":
        yield from _gaps(dataset.manifest)


def _lines_by_id(dataset: Published, ids: Sequence[str]) -> dict[str, list[Line]]:
    lines = dataset.fates(pl.col("id").is_in(ids)).partition_by("id") if ids else []
    return {row["id"][0]: row.to_dicts() for row in lines}


def _merged(lines: list[Line]) -> Line:
    return {name: next((line[name] for line in lines if line[name] is not None), None) for name in lines[0]}


def _heading(found: Found, shown: int) -> Iterator[str]:
    count = len(found.ids)
    rows = "1 row has" if count == 1 else f"{count:,} rows have"
    if found.how == "likeness":
        yield "No row has this text or id." + (" The nearest:" if count else "")
        return
    heading = f"{rows} this {'text' if found.how == 'fragment' else found.how}"
    heading += f", and {found.within:,} more within a longer one" if found.within else ""
    yield heading + (f". Showing {shown}; --limit shows more." if shown < count else ".")


def _origin(row: Line, languages: tuple[str, ...]) -> Iterator[str]:
    yield f"Row {row['id']}"
    for code in languages:
        if row[code] is None:
            continue
        making = [fact for fact in (row[f"{code}_origin"], row[f"{code}_translator"]) if fact not in (None, "original")]
        yield _labelled(code, (row[code] or "(no text)") + (f"  [{', '.join(making)}]" if making else ""))
        if row[f"{code}_before_edit"] not in (None, row[code]):
            yield _labelled("", f"before the edit: {row[f'{code}_before_edit']}")
    yield _labelled("from", _place(row))
    facts = [f"{name} {row[name]}" for name in ("source", "course", "title", "domain", "licence") if row[name]]
    for text in filter(None, (", ".join(facts), link(row) or row["url"])):
        yield _labelled("", text)


def _place(row: Line) -> str:
    times = "-".join(clock(row[name]) for name in ("start", "end") if row[name] is not None)
    return f"{row['document']}, position {row['position']}" + (f", at {times}" if times else "")


def _fates(lines: list[Line], rivals: dict[str, list[Line]], manifest: Manifest) -> Iterator[str]:
    """Corpora in which the row fared alike are told together."""
    by_corpus, row = {line["corpus"]: line for line in lines}, _merged(lines)
    stories: dict[tuple[str, ...], list[str]] = {}
    for corpus, members in corpora(tuple(manifest.languages)).items():
        if line := by_corpus.get(corpus):
            story, score = tuple(_fate(line, rivals, manifest)), line["score"]
        else:
            lacks = " or ".join(LANGUAGES[code].name for code in members if row[code] is None)
            story, score = (f"not counted: its document has no {lacks}", "to change that: --translator"), None
        stories.setdefault(story, []).append(corpus + ("" if score is None else f" (score {score:.2f})"))
    for (verdict, *reasons), names in stories.items():
        yield _labelled("in", f"{', '.join(names)}: {verdict}")
        yield from (_labelled("", f"  {reason}") for reason in reasons)


def _fate(line: Line, rivals: dict[str, list[Line]], manifest: Manifest) -> Iterator[str]:
    if not (reason := line["reason"]):
        yield f"kept, in {line['split']}"
        return
    yield f"rejected as {reason}"
    meaning = REASONS[reason].meaning if reason in REASONS else reason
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
    return f"  {label:<5}{text}"
