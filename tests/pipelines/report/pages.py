"""Shards in memory, a made-up dataset of any size, and ways to read a page."""

from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import polars as pl

from pipelines.report.summary import summarise
from schemas import columns
from schemas.documents import Documents
from schemas.manifest import Corpus, Manifest
from schemas.part import part_schema
from schemas.row import conform
from transforms.arrays.row_ids import format_ids
from transforms.filters.choose import reasons

LANGUAGES = "en", "hi", "bn", "ta", "te", "mr", "gu", "kn", "ur"
LOSSES = "unaligned", "adequacy", "ratio", "duplicate"

# Every figure that leaves the screen or its box, or is broken over two lines.
CUT_FIGURES = """() => [...document.querySelectorAll(".n, svg text")].filter((figure) => {
    const range = document.createRange();
    range.selectNodeContents(figure);
    const text = range.getBoundingClientRect(), box = figure.closest("svg, .scroll, .card").getBoundingClientRect();
    const spills = !figure.closest("svg") && figure.clientWidth && figure.scrollWidth > figure.clientWidth + 1;
    return figure.checkVisibility() && text.width && (spills || text.left < box.left - 1 || text.right > box.right + 1);
}).map((figure) => figure.textContent)"""


@dataclass
class ShardInMemory:
    rows: pl.DataFrame
    corpora: dict
    filters: tuple = ()

    def summary(self):
        return summarise(self.rows, self.corpora, self.filters)

    def rows_at(self, places):
        return self.rows[places].with_columns(format_ids(self.rows["id"][places]))


def made_up(lectures, corpora, rows_each, shard_lectures=500):
    """A manifest and its shards. Each lecture loses a share of its own, and the last one loses all."""
    random = np.random.default_rng(0)
    chosen = {"-".join(pair): pair for pair in islice(combinations(LANGUAGES, 2), corpora)}
    lecture = pl.int_range(lectures * rows_each, eager=True) // rows_each
    loss = np.append(random.random(lectures - 1) * 0.7, 1)[lecture]
    rows = pl.DataFrame({"number": lecture, "id": random.integers(2**63, size=len(lecture), dtype=np.uint64)})
    rows = rows.with_columns(
        *(pl.format(f"A sentence in {code}, from lecture {{}}.", "number").alias(code) for code in LANGUAGES),
        document=pl.format("course-{}/lecture-{}", pl.col("number") // 40, "number"),
        source=pl.format("course-{}", pl.col("number") // 40),
        position=pl.int_range(pl.len()) % rows_each + 1,
        lecture=True,
    )  # fmt: skip
    added = {columns.words(code): 9 for code in LANGUAGES} | {f"{code}.source": code == "en" for code in LANGUAGES}
    counts = {}
    for name in chosen:
        kept = pl.Series(random.random(len(rows)) >= loss)
        why = pl.Series(LOSSES).gather(random.integers(len(LOSSES), size=len(rows))).set(kept, None)
        score = pl.Series(random.random(len(rows), np.float32))
        added |= {columns.kept(name): kept, columns.reason(name): why, columns.detail(name): why}
        added |= {columns.score(name): score, columns.measure(name, "adequacy"): score}
        rejected = dict(why.drop_nulls().value_counts().iter_rows())
        counts[name] = Corpus(read=len(rows), kept=kept.sum(), rejected=rejected, splits={"train": kept.sum()})
    rows = conform(rows, part_schema(LANGUAGES)).with_columns(**added)
    manifest = Manifest(languages=LANGUAGES, documents=Documents(read=lectures), corpora=counts, reasons=reasons())
    return manifest, [ShardInMemory(piece, chosen) for piece in rows.iter_slices(shard_lectures * rows_each)]


def visit(page, file, fragment=""):
    page.goto(f"{file.as_uri()}{fragment}")
    page.wait_for_selector(".breakdown.ready[data-subject=document]:visible")
    # Each list is unpacked by itself, and moves what lies below it.
    page.wait_for_selector(".breakdown.started:not(.ready)", state="detached")


def table(page, selector):
    return page.locator(f"{selector} tr").evaluate_all(
        "(lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent.trim()))"
    )


def lines(page, selector):
    """The name, rows read, rows kept and main reasons of each line of a breakdown."""
    parts = (page.locator(f"{selector} .line .{part}") for part in ("name", "read", "stayed", "reasons"))
    return list(zip(*(part.all_text_contents() for part in parts), strict=True))


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true })")
