"""Queues over many shards, and over corpora whose rows differ."""

import random

import polars as pl
import pyarrow.parquet as pq
import pytest

from pipelines.commands.explain import main as explain
from pipelines.explain import search
from pipelines.review import queues
from pipelines.review.cells import DatasetCells
from schemas.documents import Documents
from schemas.manifest import Corpus, DatasetFile, Manifest
from schemas.row import conform, row_schema
from tests.reviewing import cells_of, waiting
from transforms.export.arrow import plain, write_parquet
from transforms.storage import lookup
from transforms.storage.dataset import Dataset

LANGUAGES = ("en", "hi", "bn")


def write_dataset(folder, lines, shard_rows=50, write=write_parquet):
    """Each line has a `corpus`, and a `reason` if it was rejected."""
    fate = dict.fromkeys(("corpus", "reason", "detail"), pl.String)
    rows = conform(pl.DataFrame(lines, infer_schema_length=None), pl.Schema({**fate, **row_schema(LANGUAGES)}))

    def shards(name, table):
        for number, part in enumerate(table.iter_slices(shard_rows)):
            path = folder / "out" / f"{name}-{number}.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                write(plain(part), file)
            yield DatasetFile(path=f"{name}-{number}.parquet", rows=len(part), size=0, sha256=str(number))

    corpora = {}
    for (name,), part in rows.filter(pl.col("reason").is_null()).group_by("corpus", maintain_order=True):
        corpora[name] = Corpus(files=shards(f"{name}/train", part.select(*row_schema(name.split("-")))))
    rejected = shards("rejected/part", rows.drop_nulls("reason"))
    manifest = Manifest(languages=LANGUAGES, documents=Documents(), corpora=corpora, files=rejected)
    (folder / "out" / "manifest.json").write_text(manifest.model_dump_json())
    return rows


def many_lines():
    chance = random.Random(1)
    return [
        {
            **{"corpus": "en-hi", "id": f"{chance.getrandbits(64):016x}", "document": "book", "position": place},
            **{"en": f"Line {place}", "hi": f"पंक्ति {place}", "score": chance.random()},
            "reason": chance.choice([None] * 6 + ["adequacy", "duplicate"]),
        }
        for place in range(1, 801)
    ]


def without_statistics(table, file):
    pq.write_table(table, file, write_statistics=False)


@pytest.mark.parametrize("write", [write_parquet, without_statistics])
def test_each_queue_has_the_order_of_the_whole_dataset(tmp_path, monkeypatch, write):
    monkeypatch.setattr(queues, "FIRST_CELLS", 4)
    rows = write_dataset(tmp_path, many_lines(), write=write)
    cells, kept = cells_of(tmp_path), rows.filter(pl.col("reason").is_null())
    mendable = rows.filter(reason="adequacy").sort("score", descending=True)
    for queue, expected in (("need", kept.sort("score")), ("sample", kept.sort("id")), ("rejected", mendable)):
        assert [entry.id for entry in cells.queue(queue)] == expected["id"].to_list()
    for (cell,) in cells.rows([entry for entry in cells.queue("need") if 2 < entry.place.position < 799]):
        assert cell.previous + cell.following == [f"Line {cell.position + step}" for step in (-2, -1, 1, 2)]


@pytest.mark.parametrize("queue", ["need", "sample"])
def test_the_first_row_costs_only_the_shards_around_it(tmp_path, monkeypatch, queue):
    write_dataset(tmp_path, many_lines(), shard_rows=20)
    read, scan = set(), lookup.ShardFile.scan
    monkeypatch.setattr(lookup.ShardFile, "scan", lambda shard: read.add(shard) or scan(shard))
    cells = cells_of(tmp_path)
    assert cells.rows([next(cells.queue(queue))])[0][0].text.startswith("पंक्ति")
    assert 1 <= len(read) <= 4


def test_explain_stops_at_a_match_in_a_large_dataset_and_says_so(tmp_path, monkeypatch, capsys):
    write_dataset(tmp_path, many_lines())
    monkeypatch.setattr(search, "ROWS_ALWAYS_SEARCHED", 100)
    for arguments in (["Line 400"], ["पंक्ति", "--all"]):
        explain([str(tmp_path / "out"), *arguments])
    printed = capsys.readouterr()
    assert printed.out.startswith("1 row has this sentence.\nThe search stopped early")
    assert "800 rows have this text. Showing 5; --limit shows more.\n\n" in printed.out
    assert printed.err.startswith("Not in the first 100 lines")


def line(corpus, name, position, document="talk", **cells):
    return {"corpus": corpus, "id": name * 16, "document": document, "position": position, "score": 0.5, **cells}


DIFFERING = [
    line("en-hi", "a", 1, en="One.", hi="एक।"),
    line("en-hi", "b", 2, en="Two.", hi="दो।"),
    line("en-hi", "c", 3, en="Three.", hi="तीन।"),
    line("en-bn", "d", 1, en="One. Two.", bn="এক দুই।"),
    line("en-bn", "c", 3, en="Three.", bn="তিন।"),
    line("hi-bn", "e", 1, hi="एक। दो।", bn="এক দুই।"),
    line("hi-bn", "f", 1, "other", hi="चार।", bn="চার।"),
    line("en-hi-bn", "d", 1, en="One. Two.", hi="एक। दो।", bn="এক দুই।"),
    line("en-hi-bn", "c", 3, en="Three.", hi="तो तीन।", bn="তিন।"),
]


def test_each_text_is_offered_once_as_its_pair_has_it(tmp_path):
    write_dataset(tmp_path, DIFFERING)
    assert sorted(waiting(tmp_path, "need")) == [
        *[("One.", "hi"), ("One. Two.", "bn"), ("Three.", "bn"), ("Three.", "hi"), ("Two.", "hi"), ("चार।", "bn")]
    ]
    cells = cells_of(tmp_path)
    texts = {name: [cell.text for cell in cells.row(name * 16)] for name in "cde"}
    assert texts == {"c": ["तीन।", "তিন।"], "d": ["এক দুই।"], "e": ["এক দুই।"]}


def test_a_dataset_with_only_a_many_way_corpus_is_reviewed_from_that(tmp_path):
    write_dataset(tmp_path, DIFFERING[-2:])
    assert len(waiting(tmp_path, "sample")) == 4
    assert [cell.text for cell in DatasetCells(Dataset(str(tmp_path / "out")), ("hi",)).row("c" * 16)] == ["तो तीन।"]


def test_explain_tells_how_a_row_differs_between_corpora(tmp_path, capsys):
    write_dataset(tmp_path, DIFFERING)
    for name in "ca":
        explain([str(tmp_path / "out"), name * 16])
    told = capsys.readouterr().out
    assert "its hi here: तो तीन।" in told
    assert "en-bn, hi-bn, en-hi-bn: its text is in rows with other ids" in told
