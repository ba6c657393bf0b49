"""`--postedit`: rewrite the `machine` cells of each model's language, and keep their text from before."""

import sys
from collections.abc import Iterator
from functools import lru_cache, partial

import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.filters.cells import Cells
from transforms.filters.loop import LoopFilter, repeated_words
from transforms.postedit.editor import Editor
from transforms.text.normalise import normalise


def postedit_steps(job: Job) -> list[Step]:
    """The models are opened here, so that a wrong one stops the build before anything is translated."""
    steps: list[Step] = []
    urls: dict[str, str] = {}
    step = partial(Map, takes=Part, gives=(Part,), settings=("translate",))
    loop = next((found for found in job.filters if isinstance(found, LoopFilter)), LoopFilter())
    for number, url in enumerate(map(storage.absolute, job.settings.postedit), 1):
        if job.dry_run and not storage.is_local(url):
            # A dry run may have no account to read the bucket with.
            steps.append(step(f"Post-edit {number}", partial(edit_part, url, "", loop)))
            continue
        editor = Editor(url, job.settings.translate, job.cache)
        language, source = editor.record.language, editor.record.source_language
        if language not in job.languages:
            raise UserError(f"{url} edits {language}, which is not among --languages")
        if source and source not in job.languages:
            raise UserError(f"{url} reads the source in {source}, which is not among --languages")
        if language in urls:
            raise UserError(f"{urls[language]} and {url} both edit {language}: give one model for a language")
        urls[language] = url
        if editor.record.idle:
            print(f"{url} did not beat doing nothing when it was trained, so it edits nothing.", file=sys.stderr)
            continue
        fingerprint = editor.fingerprint()
        task, neural = partial(edit_part, url, fingerprint, loop), editor.record.objective != "gated"
        steps.append(step(f"Post-edit {language}", task, wants_gpu=neural))
    return steps


def edit_part(url: str, fingerprint: str, loop: LoopFilter, work: Work, part: Part) -> Iterator[Record]:
    editor = _editor(url, fingerprint, work.settings.translate, work.place.cache)
    yield work.put_part(edit_cells(work.get_part(part), editor, work.languages[0], loop), part.order)


def edit_cells(rows: pl.DataFrame, editor: Editor, first_language: str, loop: LoopFilter) -> pl.DataFrame:
    language, source = editor.record.language, editor.record.source_language
    cell, origin = pl.col(language), pl.col(f"{language}_origin")
    # The user's own dev and test sets are used as given.
    wanted = [
        origin == "machine",
        cell != "",
        pl.col(f"{language}_reason").is_null(),
        ~pl.col("given").fill_null(False),
    ]
    if source:
        # The gate was never shown a row without its source.
        wanted.append(pl.col(source) != "")
    chosen = rows.with_row_index("place").filter(*wanted)
    # A translator that got stuck seldom said the rest. Cutting the loop would hide that from the filter.
    chosen = chosen.filter(repeated_words(Cells(language, chosen[language])) <= loop.max_words)
    texts = normalise(editor.edit(chosen[source or first_language], chosen[language]))
    column = rows[language].clone().scatter(chosen["place"], texts)
    changed = (cell != column).fill_null(False)
    return rows.with_columns(
        column,
        pl.when(changed).then(pl.lit("auto-edited")).otherwise(origin).alias(f"{language}_origin"),
        pl.when(changed).then(cell).otherwise(f"{language}_before_edit").alias(f"{language}_before_edit"),
    )


@lru_cache(maxsize=4)
def _editor(url: str, fingerprint: str, settings: TranslateSettings, cache: str) -> Editor:
    """Loaded once in a process. The fingerprint tells a model from an earlier one in the same folder."""
    return Editor(url, settings, cache)
