"""Start from mBART, mT5 or NLLB. Such a model keeps its own tokeniser and its own language tags."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from schemas.errors import UserError
from schemas.languages import get_language
from schemas.training import Direction, target_tag
from training.model.export import LOADERS
from training.model.network import load_network
from transforms.translate.convert import reading_model
from transforms.translate.model_text import TOKENIZER_FILE, Vocabulary

# NLLB's and mBART's.
_LANGUAGE_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")


def save_tokenizer(name: str, folder: Path) -> None:
    with reading_model(name) as transformers:
        architecture = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if architecture not in LOADERS or not hasattr(tokenizer, "backend_tokenizer"):
        raise UserError(f"{name} cannot be fine-tuned: it is not an mBART, mT5, T5 or NLLB model")
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))


def load_pretrained(name: str) -> Any:
    with reading_model(name):
        network = load_network(name)
    if getattr(network.config, "decoder_start_token_id", None) is None:
        is_t5 = network.config.model_type.endswith("t5")
        network.config.decoder_start_token_id = network.config.pad_token_id if is_t5 else network.config.eos_token_id
    return network


def with_language_tags(direction: Direction, vocabulary: Vocabulary) -> Direction:
    """Put a pretrained model's own tag for each language first. T5 has none."""
    if not vocabulary.pretrained:
        return direction
    source_tags, target_tags = direction.source_tags, direction.target_tags
    if known := list(filter(_LANGUAGE_TAG.fullmatch, vocabulary.ids)):
        others = (tag for tag in source_tags if tag != target_tag(direction.target))
        source_tags = (_own_tag(direction.source, known), *others)
        target_tags = (_own_tag(direction.target, known), *target_tags)
    return Direction(
        source=direction.source,
        target=direction.target,
        source_tags=_in_pieces(source_tags, vocabulary),
        target_tags=_in_pieces(target_tags, vocabulary),
    )


def _own_tag(code: str, known: list[str]) -> str:
    language = get_language(code)
    if language.flores_code in known:
        return language.flores_code
    if found := next((tag for tag in known if tag.startswith(f"{language.tag}_")), None):
        return found
    raise UserError(f"the pretrained model has no tag for {language.name}")


def _in_pieces(tags: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    """A pretrained vocabulary cannot grow, so a tag that it lacks is spelt out."""
    pieces: list[str] = []
    for tag in tags:
        *spelt, _end = vocabulary.encode(pl.Series([tag]))[0]
        pieces += [tag] if tag in vocabulary.ids else [vocabulary.pieces[index] for index in spelt]
    return tuple(pieces)
