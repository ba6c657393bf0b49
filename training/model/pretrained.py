"""Start from mBART, mT5 or NLLB. Such a model keeps its own tokeniser and its own language tags."""

import re
from pathlib import Path
from typing import Any

from schemas.errors import UserError
from schemas.languages import LANGUAGES
from schemas.training import Direction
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
    """Put the model's own tag for each language first. T5, and a model trained from scratch, have none."""
    known = list(filter(_LANGUAGE_TAG.fullmatch, vocabulary.ids)) if vocabulary.pretrained else []
    if not known:
        return direction

    def tag(code: str) -> str:
        for found in known:
            if found == LANGUAGES[code].flores_code or found.startswith(f"{code}_"):
                return found
        raise UserError(f"the pretrained model has no tag for {LANGUAGES[code].name}")

    return Direction(
        source=direction.source,
        target=direction.target,
        source_tags=(tag(direction.source), *direction.source_tags),
        target_tags=(tag(direction.target), *direction.target_tags),
    )
