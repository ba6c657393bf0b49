"""Settle dev and test, and take what repeats them out of the lower splits."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from pipelines.core.place import Place
from pipelines.core.records import Attachment, Keyed, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work, read_frame
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.measure import PartScores
from pipelines.steps.recall import EarlierDataset, EarlierShard, remembered
from pipelines.steps.recognise import Newcomers
from pipelines.steps.split import HeldOutLines
from pipelines.steps.word_lists import WordLists, words_of
from transforms import storage
from transforms.splits.deduplicate import apply_losses, claims, settle_within
from transforms.splits.held_out import (
    find_leaks,
    give_way,
    index_lines,
    indexes,
    is_new,
    line_schema,
    without_leaks_into_dev,
)
from transforms.splits.sentences import SentenceIndex
from transforms.splits.verdicts import keep, reject
from transforms.storage.dataset import ShardFile
from transforms.text.words import find_words


class ShardToSearch(Record):
    """A shard of an earlier dataset's lower split, and the sentences that are new in dev and test."""

    shard: ShardFile
    sentences: str


class Repeats(Record):
    split: str
    # Of the held-out lines that this split has a sentence of.
    places: list[int]


class HeldOutSentences(Record):
    sentences: str
    # The `split` and `id` of each sentence's owner.
    owners: str


class HeldOutRows(Attachment):
    """A part's rows in dev and test, and what became of each in each corpus."""


class Claims(Keyed):
    """Each kept row's claim to be the copy that stays."""


def leak_steps(job: Job) -> list[Step]:
    return [
        Gather(
            "List new test sentences",
            list_new_sentences,
            reads=(HeldOutLines, EarlierDataset, EarlierShard),
            gives=(ShardToSearch,),
            settings=("split.forget",),
        ),
        Map("Search earlier splits", search_shard, takes=ShardToSearch, gives=(Repeats,)),
        Gather("Settle dev and test", settle, reads=(HeldOutLines, Repeats), gives=(HeldOutSentences, HeldOutRows)),
        Map(
            "Remove leaks",
            remove_leaks,
            takes=Part,
            joins=(PartScores, WordLists, Verdicts, HeldOutRows),
            reads=(HeldOutSentences, Newcomers),
            gives=(Verdicts, Claims),
            settings=("pairs", "skip"),
        ),
    ]


def _all_lines(work: Work) -> pl.DataFrame:
    files = [found.file for found in work.all(HeldOutLines)]
    return pl.concat([line_schema(work.languages).to_frame(), *storage.each(work.get_frame, files)], rechunk=True)


def list_new_sentences(work: Work) -> Iterator[Record]:
    if not (datasets := remembered(work)):
        return
    lines, shards = _all_lines(work), work.all(EarlierShard)
    for dataset in (dataset.found for dataset in datasets):
        wanted = {"train": is_new() & ~pl.col("split").is_in(dataset.enlarged)}
        if "dev" not in dataset.forgotten:
            wanted["dev"] = is_new() & (pl.col("split") == "test")
        for lower, chosen in wanted.items():
            if len(entries := index_lines(lines, chosen, work.languages)):
                file = work.put_frame(entries)
                own = (shard.file for shard in shards if shard.dataset == dataset.number and shard.file.split == lower)
                yield from (ShardToSearch(shard=shard, sentences=file) for shard in own)


def search_shard(work: Work, search: ShardToSearch) -> Iterator[Record]:
    by_language = _indexes(work.place, search.sentences)
    members = [code for code in str(search.shard.corpus).split("-") if code in by_language]
    places: set[int] = set()
    for texts in search.shard.scan().select(members).collect():
        index = by_language[texts.name]
        places.update(index.repeated_owners(index.find(find_words(texts))))
    if places:
        yield Repeats(split=str(search.shard.split), places=sorted(places))


@lru_cache(maxsize=2)
def _indexes(place: Place, file: str) -> dict[str, SentenceIndex]:
    return indexes(read_frame(f"{place.work}/{file}"))


def settle(work: Work) -> Iterator[Record]:
    repeated: dict[str, set[int]] = {}
    for found in work.all(Repeats):
        repeated.setdefault(found.split, set()).update(found.places)
    lines = give_way(_all_lines(work), {split: sorted(places) for split, places in repeated.items()})
    # A sentence that both have is said to be in test.
    lines = without_leaks_into_dev(lines.sort("split", descending=True, maintain_order=True), work.languages)
    yield HeldOutSentences(
        sentences=work.put_frame(index_lines(lines, pl.lit(True), work.languages)),
        owners=work.put_frame(lines.select("split", "id")),
    )
    fates = lines.select("address", "row", "corpus", "split", "remembered", "claims", "reason", "detail")
    for (address,), own in fates.partition_by("address", as_dict=True).items():
        yield HeldOutRows(address=address, file=work.put_frame(own.sort("row", "corpus")))


def remove_leaks(work: Work, part: Part) -> Iterator[Record]:
    corpora, held_out = work.settings.corpora, work.one(HeldOutSentences)
    rows, verdicts = work.get_part(part, work.one(PartScores)), work.get_frame(work.one(Verdicts).file)
    lines = pl.concat(
        [line_schema(()).to_frame(), *(work.get_frame(own.file) for own in work.all(HeldOutRows))], how="diagonal"
    )
    splits = pl.repeat("train", len(rows), eager=True).scatter(lines["row"], lines["split"]).alias("split")
    verdicts = verdicts.with_columns(splits)
    for (corpus,), own in lines.group_by("corpus"):
        verdicts = keep(verdicts, corpus, own["row"])
    verdicts = _reject_lines(verdicts, lines.filter(~pl.col("claims")))

    # A leak still makes its claim, so that a plain copy of a held-out row is called a duplicate.
    if "duplicate" not in work.settings.skip:
        remembered_rows = lines.filter("remembered")["row"].implode()
        since = work.one(Newcomers).since
        standing = rows.with_columns(
            *verdicts,
            remembered=pl.int_range(pl.len(), dtype=pl.UInt32).is_in(remembered_rows),
            since=pl.col("document").replace_strict(since, default=0, return_dtype=pl.UInt32) if since else pl.lit(0),
        )
        unbeaten, losses = settle_within(claims(standing, corpora))
        yield work.put_keyed(Claims, unbeaten, part.order)
        verdicts = apply_losses(verdicts, losses, corpora)

    verdicts = _reject_lines(verdicts, lines.filter("claims"))
    owners = work.get_frame(held_out.owners)
    for code, index in _indexes(work.place, held_out.sentences).items():
        cells, details = find_leaks(code, index.find(words_of(work, rows, code)), owners)
        in_train = splits.gather(cells) == "train"
        for corpus in (corpus for corpus, members in corpora.items() if code in members):
            verdicts = reject(verdicts, corpus, cells.filter(in_train), "leak", details.filter(in_train))
    yield work.attach(Verdicts, part, verdicts)


def _reject_lines(verdicts: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    for (corpus, reason), own in lines.drop_nulls("reason").group_by("corpus", "reason"):
        verdicts = reject(verdicts, corpus, own["row"], reason, own["detail"])
    return verdicts
