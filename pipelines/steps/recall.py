"""Read what earlier datasets had in each split: the output folder's, those of `--remember`, and any input."""

from collections.abc import Iterator
from typing import Any, Literal

import polars as pl

from pipelines.core.records import Listed, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.swap import finish_interrupted_swap
from pipelines.steps.find import EarlierNames
from schemas.manifest import MANIFEST, DocumentHistory, Manifest, NotAManifestError
from schemas.settings import Settings
from transforms import storage
from transforms.read.document_names import EarlierDocument
from transforms.splits.earlier import DOCUMENTS, held_out_schema, lecture_splits, survey
from transforms.splits.near_duplicates import SIGNATURES, merge_signatures
from transforms.storage.dataset import ShardFile, list_shards, read_manifest

Role = Literal["output", "named", "input"]
HELD_OUT = ("test", "dev")
# What `recall_steps` and the steps that choose splits must declare, to call `Settings.shares`.
SPLIT_SETTINGS = ("split", "dev", "test")


class FoundDataset(Record):
    # The lower its number, the more it is trusted.
    number: int
    folder: str
    role: Role
    # Empty in format version 1.
    history: dict[str, DocumentHistory]
    # The splits that the user has asked to choose anew, and those that they have asked to enlarge.
    forgotten: tuple[str, ...]
    enlarged: tuple[str, ...]
    same_adequacy: bool

    @property
    def lectures(self) -> set[str] | None:
        return {name for name, known in self.history.items() if known.lecture} if self.history else None

    def sort_key(self) -> int:
        return self.number


class EarlierShard(Record):
    dataset: int
    file: ShardFile


class SurveyedShard(Record):
    dataset: int
    documents: str
    signatures: str
    held_out: str


class EarlierDataset(Record):
    found: FoundDataset
    # The documents that have kept rows, and each lecture's split.
    documents: list[str]
    lectures: dict[str, str | None]
    signatures: str
    held_out: str

    def sort_key(self) -> int:
        return self.found.number


def recall_steps(job: Job) -> list[Step]:
    return [
        Gather(
            "Find earlier datasets",
            find_datasets,
            reads=(Listed,),
            gives=(FoundDataset, EarlierShard),
            settings=(*SPLIT_SETTINGS, "remember", "adequacy"),
            cached=False,
        ),
        Map("Survey earlier shards", survey_shard, takes=EarlierShard, reads=(FoundDataset,), gives=(SurveyedShard,)),
        Gather(
            "Recall earlier datasets",
            recall,
            reads=(FoundDataset, SurveyedShard),
            gives=(EarlierDataset, EarlierNames),
            settings=("split.forget",),
            cached=False,
        ),
    ]


def remembered(work: Work) -> list[EarlierDataset]:
    """The earlier datasets whose splits hold, the most trusted first."""
    return [] if work.settings.split.forget else work.all(EarlierDataset)


def find_datasets(work: Work) -> Iterator[Record]:
    finish_interrupted_swap(work.place)
    folders: dict[str, Role] = {work.place.output: "output"}
    for folder in work.settings.remember:
        folders.setdefault(storage.absolute(folder), "named")
    for listed in work.all(Listed):
        if listed.role == "corpus" and not listed.folder:
            folders[listed.source.input] = "input"
    for number, (folder, role) in enumerate(folders.items()):
        if manifest := read_manifest(folder) if role == "named" else _manifest_if_any(folder):
            found = _described(number, folder, role, manifest, work.settings)
            yield found
            yield from (EarlierShard(dataset=number, file=shard) for shard in list_shards(folder, manifest))


def _manifest_if_any(folder: str) -> Manifest | None:
    try:
        return read_manifest(folder) if storage.exists(f"{folder}/{MANIFEST}") else None
    except NotAManifestError:
        return None


def _described(number: int, folder: str, role: Role, manifest: Manifest, settings: Settings) -> FoundDataset:
    """To change a split's own setting is to ask that it change. An input's rows keep their splits regardless."""
    before: dict[str, Any] = manifest.settings
    split = before.get("split", {})
    shares = {name: 0 if before.get(name) else split.get(name, 0) for name in HELD_OUT}
    more_rows = settings.split.max_rows > split.get("max_rows", settings.split.max_rows)
    asked = () if role == "input" else HELD_OUT
    judging = ("strictness", "threshold", "model", "model_threshold")
    return FoundDataset(
        number=number,
        folder=folder,
        role=role,
        history=manifest.history,
        forgotten=tuple(name for name in asked if settings.shares[name] < shares[name]),
        enlarged=tuple(name for name in asked if settings.shares[name] > shares[name] or more_rows),
        same_adequacy=all(before.get("adequacy", {}).get(key) == getattr(settings.adequacy, key) for key in judging),
    )


def survey_shard(work: Work, shard: EarlierShard) -> Iterator[Record]:
    lectures = next(found for found in work.all(FoundDataset) if found.number == shard.dataset).lectures
    # The manifest names a bitext, and only its held-out rows need be known.
    if lectures == set() and shard.file.split not in HELD_OUT:
        return
    tables = survey(shard.file, work.languages, lectures)
    yield SurveyedShard(dataset=shard.dataset, **{name: work.put_frame(own) for name, own in tables._asdict().items()})


def recall(work: Work) -> Iterator[Record]:
    for found in work.all(FoundDataset):
        shards = [shard for shard in work.all(SurveyedShard) if shard.dataset == found.number]
        documents = _whole(work, DOCUMENTS, [shard.documents for shard in shards])
        splits = lecture_splits(documents, found.lectures)
        lectures = {name: split for name, split in splits.items() if split not in found.forgotten}
        signatures = _whole(work, SIGNATURES, [shard.signatures for shard in shards])
        held_out = _whole(work, held_out_schema(work.languages), [shard.held_out for shard in shards])
        held_out = held_out.filter(~pl.col("split").is_in(found.forgotten)).sort("corpus", "split", "id", "row_key")
        bitexts = [name for name, known in found.history.items() if not known.lecture]
        yield EarlierDataset(
            found=found,
            documents=sorted({*bitexts, *documents.drop_nulls("split")["name"]}),
            lectures=lectures,
            signatures=work.put_frame(merge_signatures(signatures.filter(pl.col("name").is_in(list(lectures))))),
            held_out=work.put_frame(held_out),
        )
        if found.role != "input" and not work.settings.split.forget:
            yield EarlierNames(documents=_names(read_manifest(found.folder), documents))


def _whole(work: Work, schema: pl.Schema, files: list[str]) -> pl.DataFrame:
    return pl.concat([schema.to_frame(), *storage.each(work.get_frame, files)])


def _names(manifest: Manifest, documents: pl.DataFrame) -> list[EarlierDocument]:
    sources = documents.select("name", "source").unique().sort("name", "source")
    if not (files := manifest.documents.files):
        return [EarlierDocument(name, (), source) for name, source in sources.iter_rows()]
    source_of = dict(sources.iter_rows())
    return [EarlierDocument(name, tuple(paths), source_of.get(name)) for name, paths in files.items()]
