"""From triples to a post-editor's folder. Only the neural objectives need PyTorch."""

from pathlib import Path

import polars as pl

from schemas.errors import UserError, needs_extra
from schemas.postedit import EDITOR_FILE, TRIPLE, EditorRecord, PosteditSettings
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.postedit.chat import ChatRewriter
from transforms.postedit.distance import outcome
from transforms.postedit.editor import NETWORK_FOLDER
from transforms.postedit.examples import EXAMPLES_FILE
from transforms.postedit.folds import FOLDS, fold, hold_out, with_place
from transforms.postedit.gate import GATE_FILE
from transforms.postedit.memory import TABLE_FILES, Memory, remember
from transforms.postedit.noise import add_noise
from transforms.postedit.rewriter import Rewriter
from transforms.postedit.spelling import typed_forms
from transforms.postedit.tokens import fits, tidy
from transforms.postedit.tuning import Trial, Tuned, tune
from transforms.text.terms import Glossary, read_glossary
from transforms.translate.chat.prompt import PromptTemplate, read_template
from transforms.translate.price import approve

# The most rows that the memory counts, and that the gate is fitted on. These bound time and memory.
MOST_REMEMBERED, MOST_TRIED = 50_000, 15_000


def train_editor(
    texts: pl.DataFrame, language: str, source_language: str, settings: PosteditSettings, folder: Path
) -> EditorRecord:
    """`texts` has the columns of `TRIPLE`. A denoiser needs only `edited`."""
    _require_own(folder)
    languages = source_language, language
    glossary = read_glossary(settings.glossary, languages)
    template = read_template(settings.prompt) if settings.model else None
    triples = _usable(texts)
    memory: Memory | None
    if settings.objective == "gated":
        memory, tuned = _learn_edits(triples.head(MOST_REMEMBERED), languages, glossary)
    elif template:
        memory, tuned = _learn_chat(triples.head(MOST_REMEMBERED), template, languages, glossary, settings)
    else:
        memory, tuned = _learn_network(triples, "machine" in texts, languages, glossary, settings, folder)
    record = EditorRecord(
        objective=settings.objective,
        language=language,
        source_language=source_language if "source" in texts else None,
        rows=len(triples),
        gated=settings.gate,
        threshold=tuned.threshold,
        held_out=tuned.held_out,
        glossary=glossary.entries,
        typed_forms=typed_forms(texts["edited"].head(MOST_REMEMBERED)),
        chat_model=settings.model,
        prompt=template.model_dump() if template else None,
    )
    for name in (EDITOR_FILE, GATE_FILE, EXAMPLES_FILE, *TABLE_FILES):
        (folder / name).unlink(missing_ok=True)
    if memory and tuned.gate:
        memory.save(folder)
        tuned.gate.save(folder)
        if template:
            triples.head(MOST_REMEMBERED).select(*TRIPLE).write_parquet(folder / EXAMPLES_FILE)
    storage.write_bytes(str(folder / EDITOR_FILE), record.model_dump_json(indent=1).encode())
    return record


def _require_own(folder: Path) -> None:
    own = (EDITOR_FILE, GATE_FILE, EXAMPLES_FILE, NETWORK_FOLDER, *TABLE_FILES)
    names = [path.name for path in folder.iterdir()] if folder.exists() else []
    if EDITOR_FILE not in names and not all(name.startswith(own) for name in names):
        raise UserError(f"{folder} holds other files: give --output a new or empty folder")


def _usable(texts: pl.DataFrame) -> pl.DataFrame:
    absent = {"source": pl.lit(""), "machine": pl.col("edited")}
    triples = pl.DataFrame([tidy(column) for column in texts])
    triples = triples.with_columns(value.alias(name) for name, value in absent.items() if name not in texts)
    triples = triples.select(*TRIPLE).filter(fits(), pl.col("edited") != "").unique()
    if triples.is_empty():
        raise UserError("there are no rows to learn from")
    return with_place(triples)


def _learn_edits(triples: pl.DataFrame, languages: tuple[str, str], glossary: Glossary) -> tuple[Memory, Tuned]:
    """The gate must see edits as it will later: proposed by a memory that does not hold their own row."""
    trials = []
    for number in range(FOLDS):
        memory = remember(triples.filter(fold() != number))
        rows = triples.filter(fold() == number).head(MOST_TRIED // FOLDS)
        trials.append(Trial.of(rows, memory, languages[1]))
    return remember(triples), tune(trials, languages, glossary)


def _learn_network(
    triples: pl.DataFrame,
    has_machine: bool,
    languages: tuple[str, str],
    glossary: Glossary,
    settings: PosteditSettings,
    folder: Path,
) -> tuple[Memory | None, Tuned]:
    with needs_extra("train"):
        from training.postedit.objectives import train_network
    language = languages[1]
    taught, held_out = hold_out(triples)
    if taught.is_empty() or held_out.is_empty():
        raise UserError(f"{len(triples)} rows are too few to train a network and to judge it")
    if not has_machine:
        # The gate must learn both to mend noisy text and to spare clean text.
        held_out = pl.concat([_noised(held_out, settings), held_out])
    train_network(taught, held_out, language, settings, folder / NETWORK_FOLDER)
    running = TranslateSettings(device=settings.train.device, threads=settings.train.threads)
    held_out = held_out.with_columns(rewrite=Rewriter(folder / NETWORK_FOLDER, running).rewrite(held_out))
    if not settings.gate:
        return None, Tuned(None, None, outcome(*held_out.select("machine", "rewrite", "edited")))
    taught = taught.head(MOST_REMEMBERED)
    memory = remember(taught if has_machine else _noised(taught, settings))
    return memory, _gate_rewrites(held_out, memory, languages, glossary)


def _learn_chat(
    triples: pl.DataFrame,
    template: PromptTemplate,
    languages: tuple[str, str],
    glossary: Glossary,
    settings: PosteditSettings,
) -> tuple[Memory, Tuned]:
    """The gate learns which of the model's changes pay, on rows that the model is not shown as examples."""
    shown, held_out = hold_out(triples)
    if shown.is_empty() or held_out.is_empty():
        raise UserError(f"{len(triples)} rows are too few to show a model and to judge it")
    spec, cache = str(settings.model), storage.default_cache()
    rewriter = ChatRewriter(spec, template, shown, languages, glossary, settings.translate, cache)
    allowance = approve(rewriter, rewriter.cost(held_out), settings.translate.budget)
    held_out, memory = held_out.with_columns(rewrite=rewriter.rewrite(held_out, allowance)), remember(shown)
    return memory, _gate_rewrites(held_out, memory, languages, glossary)


def _gate_rewrites(held_out: pl.DataFrame, memory: Memory, languages: tuple[str, str], glossary: Glossary) -> Tuned:
    # Held-out rows have the lowest places, so their folds are dealt out afresh.
    folds = held_out.with_columns(fold=pl.col("place").rank("dense") % FOLDS).partition_by("fold")
    return tune([Trial.of(rows, memory, languages[1], rows["rewrite"]) for rows in folds], languages, glossary)


def _noised(triples: pl.DataFrame, settings: PosteditSettings) -> pl.DataFrame:
    return triples.with_columns(machine=add_noise(triples["edited"], settings.drop, settings.swap, seed=0))
