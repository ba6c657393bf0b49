"""Score every part by the filters, and trim the partial pairs."""

from collections.abc import Iterator, Sequence
from functools import partial

from pipelines.core.records import Attachment, Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.learn_adequacy import AdequacyLexicon, learning_steps
from pipelines.steps.lexicons import load_model
from pipelines.steps.word_lists import WordLists
from schemas import columns
from schemas.part import counts_in
from transforms.filters.base import Filter
from transforms.filters.part import PartScorer
from transforms.filters.scores import word_list


class PartScores(Attachment):
    """Each cell's duplicate key and number of words, and the filters' scores."""

    # The rows that count in each corpus, before any filter.
    read: dict[str, int]


def measure_steps(job: Job) -> list[Step]:
    scoring = Map(
        "Measure",
        partial(measure_part, [found for found in job.filters if found.scores_first()]),
        takes=Part,
        reads=(AdequacyLexicon, EncoderVersion),
        gives=(Part, PartScores, WordLists),
        settings=("pairs", "adequacy.model", "adequacy.trim"),
        wants_gpu=bool(job.settings.adequacy.model),
    )
    return [*learning_steps(job), scoring]


def measure_part(filters: Sequence[Filter], work: Work, part: Part) -> Iterator[Record]:
    rows, corpora, adequacy = work.get_part(part), work.settings.corpora, work.settings.adequacy
    models = {found.pair: load_model(work, found.file, "-".join(found.pair)) for found in work.all(AdequacyLexicon)}
    encoder = None
    if adequacy.model:
        from transforms.encoder.encoder import load_encoder

        encoder = load_encoder(adequacy.model, work.place.cache)
    trimmed, scores = PartScorer(work.languages, corpora, filters, models, encoder, adequacy.trim).measure(rows)
    read = rows.select(**{name: counts_in(members).sum() for name, members in corpora.items()}).row(0, named=True)
    if len(trimmed) > len(rows):
        part = work.put_part(trimmed, part.order)
    elif trimmed is not rows:
        changed = [name for code in work.languages for name in (code, columns.before_edit(code))]
        part = work.change_part(part, trimmed.select(changed))
    yield part
    lists = {code: word_list(code) for code in work.languages}
    yield WordLists(address=part.address, file=work.put_frame(scores.select(**lists)))
    yield PartScores(address=part.address, file=work.put_frame(scores.drop(lists.values())), read=read)
