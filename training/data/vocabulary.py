"""Learn the one SentencePiece vocabulary that a model and all its children share."""

import io

import polars as pl
import sentencepiece

from schemas.errors import UserError
from schemas.languages import LANGUAGES
from training.job import TrainingJob
from transforms.translate.model_text import INLINE_SYMBOLS, to_model_script

# Always reserved, so that any model can be the parent of any built-in recipe.
STANDARD_TAGS = ("##2GEN", "##2EDU", "##SYN", "##BT", *(f"##2{code.upper()}" for code in LANGUAGES))
# The number of threads changes the result, so it must not depend on the machine.
THREADS = 8


def learn_vocabulary(job: TrainingJob) -> bytes:
    """Each stream gives an equal share of the sentences, so a large general corpus does not crowd out the lectures."""
    examples, settings, texts = job.family or job.examples, job.settings, []
    tags = [tag for part in job.examples for tag in part.direction.source_tags + part.direction.target_tags]
    for part in examples:
        pairs, direction = part.sample(settings.vocabulary_sentences // (2 * len(examples)) + 1), part.direction
        texts.append(to_model_script(pairs["source"], direction.source, settings.one_script).rename("text"))
        texts.append(to_model_script(pairs["target"], direction.target, settings.one_script).rename("text"))
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(pl.concat(texts).unique(maintain_order=True)),
            model_writer=model,
            vocab_size=settings.vocabulary,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            # No text can spell a control symbol, so a sentence that holds `##2EN` does not switch the language.
            control_symbols=list(dict.fromkeys([*STANDARD_TAGS, *tags])),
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
