"""Train each language's SentencePiece model on a sample of its training text, or take the user's."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.records import DatasetExtra, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.measure import PartScores
from pipelines.steps.sample import choose_parts
from schemas import columns
from schemas.corpora import Corpora
from schemas.errors import UserError
from schemas.export import TOKENISED_FORMATS
from transforms import storage
from transforms.arrays.hashing import fractions
from transforms.text.tokenise import train_subwords

# Training time grows with the sample, and the pieces hardly change beyond this.
SAMPLE_SENTENCES = 20_000


class TrainingCells(Record):
    """How many cells of each language a part has in train."""

    part: Part
    scores: PartScores
    verdicts: Verdicts
    counts: dict[str, int]

    def sort_key(self) -> object:
        return self.part.order


class TextSample(Record):
    language: str
    parts: list[TrainingCells]
    share: float


class SubwordModel(Record):
    language: str
    file: str


def wants_tokens(formats: tuple[str, ...]) -> bool:
    return bool(set(TOKENISED_FORMATS).intersection(formats))


def subword_steps(job: Job) -> list[Step]:
    if not wants_tokens(job.settings.formats):
        return []
    made = SubwordModel, DatasetExtra
    if job.settings.subwords.model:
        return [Gather("Read subwords", read_models, gives=made, settings=("subwords.model",), cached=False)]
    return [
        Map(
            "Count training text",
            count_cells,
            takes=Part,
            joins=(PartScores, Verdicts),
            gives=(TrainingCells,),
            settings=("pairs",),
            cached=False,
        ),
        Gather("Sample text", sample_text, reads=(TrainingCells,), gives=(TextSample,), cached=False),
        Map("Train subwords", train, takes=TextSample, gives=made, settings=("pairs", "subwords.size")),
    ]


def read_models(work: Work) -> Iterator[Record]:
    for code in work.languages:
        yield from _model(work, code, _given_model(str(work.settings.subwords.model), code))


def _given_model(path: str, code: str) -> bytes:
    for url in (f"{path}/{code}.model", path):
        if storage.filesystem(url).isfile(url):
            return storage.read_bytes(url)
    raise UserError(f"subwords.model: {path} is neither a model nor a folder with {code}.model")


def count_cells(work: Work, part: Part) -> Iterator[Record]:
    verdicts = work.one(Verdicts)
    totals = {code: _for_training(code, work.settings.corpora).sum() for code in work.languages}
    counts = work.get_frame(verdicts.file).select(**totals).row(0, named=True)
    yield TrainingCells(part=part, scores=work.one(PartScores), verdicts=verdicts, counts=counts)


def _for_training(code: str, corpora: Corpora) -> pl.Expr:
    kept = [columns.kept(corpus) for corpus, members in corpora.items() if code in members]
    return pl.any_horizontal(False, *kept) & (pl.col("split") == "train")


def sample_text(work: Work) -> Iterator[Record]:
    for code in work.languages:
        chosen, share = choose_parts(work.all(TrainingCells), partial(_training_rows, code), SAMPLE_SENTENCES)
        yield TextSample(language=code, parts=chosen, share=share)


def _training_rows(code: str, cells: TrainingCells) -> tuple[str, int]:
    return str(cells.part.order), cells.counts[code]


def train(work: Work, sample: TextSample) -> Iterator[Record]:
    code, sentences = sample.language, []
    for cells in sample.parts:
        keys = work.get_frame(cells.scores.file, [columns.key(code)]).to_series().to_numpy()
        sampled = pl.Series(fractions(keys) < sample.share)
        chosen = work.get_frame(cells.verdicts.file).select(_for_training(code, work.settings.corpora) & sampled)
        sentences += work.get_part(cells.part)[code].filter(chosen.to_series()).to_list()
    yield from _model(work, code, train_subwords(sentences, work.settings.subwords.size))


def _model(work: Work, code: str, model: bytes) -> Iterator[Record]:
    file = work.put(model, "model")
    yield SubwordModel(language=code, file=file)
    yield DatasetExtra(path=f"subwords/{code}.model", file=file)
