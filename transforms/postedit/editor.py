"""A post-editor's folder, ready to edit."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import polars as pl

from schemas.errors import UserError
from schemas.postedit import read_editor_record
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.postedit.chat import ChatRewriter
from transforms.postedit.choice import edit_steps, texts_at
from transforms.postedit.context import EditContext
from transforms.postedit.examples import EXAMPLES_FILE
from transforms.postedit.features import features
from transforms.postedit.gate import Gate
from transforms.postedit.memory import Memory
from transforms.postedit.proposals import learnt_edits, rewritten_edits
from transforms.postedit.rewriter import Rewriter
from transforms.postedit.spelling import retype
from transforms.postedit.tokens import fits, tidy
from transforms.text.terms import Glossary
from transforms.translate.chat.prompt import PromptTemplate
from transforms.translate.folders import content_hash, local_copy
from transforms.translate.sending import Allowance
from transforms.translate.sentences import Workload

NETWORK_FOLDER = "network"
# A row has some fifty proposals, and each is compared with every word of the source. This bounds their memory.
BATCH_ROWS = 2000
# While one batch's guards hold the interpreter, another's tables and trees can run.
BATCHES_AT_ONCE = min(2, pl.thread_pool_size())


class Editor:
    def __init__(self, url: str, settings: TranslateSettings | None = None, cache: str | None = None) -> None:
        """`settings` say how a network runs, or where a chat model does."""
        self.folder = local_copy(url, cache)
        self.record = read_editor_record(self.folder)
        self.settings = settings or TranslateSettings()
        self._cache = cache or storage.default_cache()

    def fingerprint(self) -> str:
        """Changes when the edits could."""
        rewriter = self._rewriter
        return f"{content_hash(self.folder)} {rewriter.fingerprint() if rewriter else ''}"

    @property
    def chat(self) -> ChatRewriter | None:
        return self._rewriter if isinstance(self._rewriter, ChatRewriter) else None

    @property
    def budget(self) -> int | None:
        return self.chat.budget(self.settings.budget) if self.chat else None

    def cost(self, sources: pl.Series, machine: pl.Series) -> Workload:
        """What a chat model would be sent."""
        return self.chat.cost(_editable(sources, machine)) if self.chat else Workload(0, 0)

    def edit(self, sources: pl.Series, machine: pl.Series, allowance: Allowance | None = None) -> pl.Series:
        """One text for each. A text that gets no edit comes back exactly as it was.

        `allowance` is what a chat model may spend; by default, the whole budget.
        """
        if self.record.idle:
            return machine
        rows = _editable(sources, machine)
        if isinstance(self._rewriter, ChatRewriter):
            rows = rows.with_columns(rewrite=self._rewriter.rewrite(rows, allowance or Allowance.of(self.budget)))
        elif self._rewriter:
            rows = rows.with_columns(rewrite=self._rewriter.rewrite(self._as_known(rows)))
        with ThreadPoolExecutor(BATCHES_AT_ONCE) as threads:
            edited = pl.concat([pl.Series(dtype=pl.String), *threads.map(self._edit, rows.iter_slices(BATCH_ROWS))])
        changed = rows.with_columns(text=edited).filter(pl.col("text") != pl.col("machine"))
        pairs = zip(changed["text"], machine.gather(changed["place"]), strict=True)
        texts = [retype(text, original, self.record.typed_forms) for text, original in pairs]
        return machine.clone().scatter(changed["place"], pl.Series(texts, dtype=pl.String))

    def _edit(self, rows: pl.DataFrame) -> pl.Series:
        record = self.record
        rewrites = rows.get_column("rewrite", default=None)
        if record.threshold is None:
            return rows["machine"] if rewrites is None else rewrites
        memory, gate = self._tables
        judged = gate.judge(*propose(self._as_known(rows), memory, record.language, rewrites))
        languages = record.source_language or record.language, record.language
        steps = edit_steps(rows, judged.filter(pl.col("gain") >= record.threshold), languages, self._glossary)
        return texts_at(rows["machine"], steps, record.threshold)

    def _as_known(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A model trained without sources is shown none. They still name the terms to protect."""
        return rows if self.record.source_language else rows.with_columns(source=pl.lit(""))

    @cached_property
    def _tables(self) -> tuple[Memory, Gate]:
        try:
            return Memory.load(self.folder), Gate.load(self.folder)
        except (OSError, ValueError, pl.exceptions.PolarsError):
            raise self._damaged() from None

    def _damaged(self) -> UserError:
        return UserError(f"a file in {self.folder} is missing or damaged: train the model again")

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self.record.glossary)

    @cached_property
    def _rewriter(self) -> Rewriter | ChatRewriter | None:
        record = self.record
        if record.has_network:
            return Rewriter(self.folder / NETWORK_FOLDER, self.settings)
        if not record.chat_model or record.idle:
            return None
        try:
            triples = pl.read_parquet(self.folder / EXAMPLES_FILE, glob=False)
            template = PromptTemplate.model_validate(record.prompt)
        except (OSError, ValueError, pl.exceptions.PolarsError):
            raise self._damaged() from None
        pair = record.source_language or record.language, record.language
        return ChatRewriter(record.chat_model, template, triples, pair, self._glossary, self.settings, self._cache)


def _editable(sources: pl.Series, machine: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"source": tidy(sources), "machine": tidy(machine)}).with_row_index("place").filter(fits())


def propose(
    rows: pl.DataFrame, memory: Memory, language: str, rewrites: pl.Series | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Edits and their features: those that make up a model's rewrites or, with none, those of the memory."""
    context = EditContext(rows, memory)
    edits = learnt_edits(context, language) if rewrites is None else rewritten_edits(context, rewrites)
    return edits, features(edits, context)
