"""Learn the one SentencePiece vocabulary that a model and all its children share."""

import io
import sys

import numpy as np
import polars as pl
import sentencepiece

from schemas.errors import UserError
from schemas.languages import BUILT_IN_LANGUAGES
from schemas.training import target_tag
from training.data.examples import FRAME_ROWS
from training.job import TrainingJob
from transforms.translate.model_text import INLINE_SYMBOLS, to_model_script

# Always reserved, so that any model can be the parent of any built-in recipe.
STANDARD_TAGS = ("##2GEN", "##2EDU", "##SYN", "##BT", *map(target_tag, BUILT_IN_LANGUAGES))
# The number of threads changes the result, so it must not depend on the machine.
THREADS = 8
BYTE_PIECES = 256
# Of the pieces that are not reserved, single characters may take this share. Chinese alone could fill them all.
CHARACTER_SHARE = 0.75


def learn_vocabulary(job: TrainingJob) -> bytes:
    """Each stream gives an equal share of the sentences, so a large general corpus does not crowd out the lectures."""
    examples, settings, texts = job.family or job.examples, job.settings, []
    tags = [tag for part in job.examples for tag in part.direction.source_tags + part.direction.target_tags]
    for part in examples:
        pairs, direction = part.sample(settings.vocabulary_sentences // (2 * len(examples)) + 1), part.direction
        texts.append(to_model_script(pairs["source"], direction.source, settings.one_script).rename("text"))
        texts.append(to_model_script(pairs["target"], direction.target, settings.one_script).rename("text"))
    tags += [target_tag(code) for part in examples for code in (part.direction.source, part.direction.target)]
    tags = list(dict.fromkeys([*STANDARD_TAGS, *tags]))
    room = settings.vocabulary - BYTE_PIECES - len(tags) - len(INLINE_SYMBOLS)
    sentences = _without_rare_characters(pl.concat(texts).unique(maintain_order=True), int(room * CHARACTER_SHARE))
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            vocab_size=settings.vocabulary,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            # No text can spell a control symbol, so a sentence that holds `##2EN` does not switch the language.
            control_symbols=tags,
            user_defined_symbols=list(INLINE_SYMBOLS),
            # The order that the M2M100 class expects.
            bos_id=0,
            pad_id=1,
            eos_id=2,
            unk_id=3,
            num_threads=THREADS,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise UserError(f"cannot learn a vocabulary of {settings.vocabulary} pieces: {error}") from None
    return model.getvalue()


def _without_rare_characters(sentences: pl.Series, most: int) -> pl.Series:
    """Keep only the `most` frequent characters. The model spells the others in bytes."""
    counts = np.zeros(sys.maxunicode + 1, np.int64)
    for start in range(0, len(sentences), FRAME_ROWS):
        text = sentences.slice(start, FRAME_ROWS).str.join("").item()
        counts += np.bincount(np.frombuffer(text.encode("utf-32-le"), "<u4"), minlength=len(counts))
    found = np.flatnonzero(counts)
    rare = found[np.argsort(-counts[found], kind="stable")[most:]]
    return sentences.str.replace_many(dict.fromkeys(map(chr, rare), " ")) if len(rare) else sentences
