"""A post-editor's folder, ready to edit."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import polars as pl

from schemas.errors import UserError
from schemas.postedit import read_editor_record
from schemas.translation import TranslateSettings
from transforms.postedit.choice import edit_steps, texts_at
from transforms.postedit.context import Context
from transforms.postedit.features import features
from transforms.postedit.gate import Gate
from transforms.postedit.memory import Memory
from transforms.postedit.proposals import learnt_edits, rewritten_edits
from transforms.postedit.rewriter import Rewriter
from transforms.postedit.spelling import retype
from transforms.postedit.tokens import fits, tidy
from transforms.text.terms import Glossary
from transforms.translate.folders import content_hash, local_copy

NETWORK_FOLDER = "network"
# A row has some fifty proposals, and each is compared with every word of the source. This bounds their memory.
BATCH_ROWS = 2000
# While one batch's guards hold the interpreter, another's tables and trees can run.
BATCHES_AT_ONCE = min(2, pl.thread_pool_size())


class Editor:
    def __init__(self, url: str, settings: TranslateSettings | None = None, cache: str | None = None) -> None:
        """`settings` say how a network runs."""
        self.folder = local_copy(url, cache)
        self.record = read_editor_record(self.folder)
        self.settings = settings or TranslateSettings()

    def fingerprint(self) -> str:
        """Changes when the edits could."""
        network = "" if self.record.objective == "gated" else self._rewriter.fingerprint()
        return f"{content_hash(self.folder)} {network}"

    def edit(self, sources: pl.Series, machine: pl.Series) -> pl.Series:
        """One text for each. A text that gets no edit comes back exactly as it was."""
        if self.record.idle:
            return machine
        rows = pl.DataFrame({"source": tidy(sources), "machine": tidy(machine)}).with_row_index("place").filter(fits())
        with ThreadPoolExecutor(BATCHES_AT_ONCE) as threads:
            edited = pl.concat([pl.Series(dtype=pl.String), *threads.map(self._edit, rows.iter_slices(BATCH_ROWS))])
        changed = rows.with_columns(text=edited).filter(pl.col("text") != pl.col("machine"))
        pairs = zip(changed["text"], machine.gather(changed["place"]), strict=True)
        texts = [retype(text, original, self.record.typed_forms) for text, original in pairs]
        return machine.clone().scatter(changed["place"], pl.Series(texts, dtype=pl.String))

    def _edit(self, rows: pl.DataFrame) -> pl.Series:
        record = self.record
        # The source still names the terms to protect.
        known = rows if record.source_language else rows.with_columns(source=pl.lit(""))
        rewrites = None if record.objective == "gated" else self._rewriter.rewrite(known)
        if record.threshold is None:
            return rows["machine"] if rewrites is None else rewrites
        memory, gate = self._tables
        judged = gate.judge(*propose(known, memory, record.language, rewrites))
        languages = record.source_language or record.language, record.language
        steps = edit_steps(rows, judged.filter(pl.col("gain") >= record.threshold), languages, self._glossary)
        return texts_at(rows["machine"], steps, record.threshold)

    @cached_property
    def _tables(self) -> tuple[Memory, Gate]:
        try:
            return Memory.load(self.folder), Gate.load(self.folder)
        except (OSError, ValueError, pl.exceptions.PolarsError):
            raise UserError(f"a file in {self.folder} is missing or damaged: train the model again") from None

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self.record.glossary)

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self.folder / NETWORK_FOLDER, self.settings)


def propose(
    rows: pl.DataFrame, memory: Memory, language: str, rewrites: pl.Series | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Edits and their features: those that make up a network's rewrites or, with none, those of the memory."""
    context = Context(rows, memory)
    edits = learnt_edits(context, language) if rewrites is None else rewritten_edits(context, rewrites)
    return edits, features(edits, context)
