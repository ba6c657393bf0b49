"""Make the vocabulary and the encoded examples that a run reads."""

import shutil
from dataclasses import replace

from pydantic import BaseModel

from schemas.errors import UserError
from schemas.training import RECORD_FILE, Direction, ExampleCount, ModelRecord, read_record
from training.data.batches import encode
from training.data.examples import DEV_ROWS, Examples, hold_out
from training.data.overlap import save_keys
from training.data.vocabulary import learn_vocabulary
from training.job import TrainingJob
from training.loop.checkpoints import CHECKPOINT_FILE
from training.model.folder import WORK_FOLDER
from training.model.pretrained import save_tokenizer, with_language_tags
from transforms import storage
from transforms.translate.model_text import SENTENCEPIECE_FILE, TOKENIZER_FILE, Vocabulary

PREPARED_FILE = "prepared.json"


class Prepared(BaseModel):
    fingerprint: str
    examples: list[ExampleCount]
    dev: list[ExampleCount]
    directions: list[Direction]


def prepare(job: TrainingJob) -> Prepared | ModelRecord:
    """Return the record if the folder already holds this very model. Never overwrite another one."""
    fingerprint, saved = job.fingerprint(), job.output / WORK_FOLDER / PREPARED_FILE
    found: Prepared | ModelRecord | None = None
    if (job.output / RECORD_FILE).exists():
        found = read_record(job.output)
    elif saved.exists():
        found = Prepared.model_validate_json(saved.read_bytes())
    if found and found.fingerprint == fingerprint:
        return found
    if isinstance(found, ModelRecord) or (job.output / CHECKPOINT_FILE).exists():
        kind = "a model" if isinstance(found, ModelRecord) else "an unfinished run"
        raise UserError(f"{job.output} holds {kind} with other data or settings: delete it, or give another --output")
    saved.unlink(missing_ok=True)
    prepared = _encode(job, fingerprint)
    storage.write_bytes(str(saved), prepared.model_dump_json().encode())
    return prepared


def _encode(job: TrainingJob, fingerprint: str) -> Prepared:
    examples, directions = list(job.examples), job.directions
    if not any(part.has_rows() for part in examples):
        raise UserError("there are no examples to train on")
    dev_sets = [replace(dev, name="dev") for dev in job.dev_sets if dev.has_rows()]
    if not dev_sets and not job.settings.steps:
        examples, held_out = hold_out(examples, directions[0])
        dev_sets = [held_out]
    vocabulary, work = _vocabulary(job), job.output / WORK_FOLDER
    counts = encode([_tagged(part, vocabulary) for part in examples], vocabulary, job.settings, work / "train")
    if all(count.rows == count.too_long for count in counts):
        raise UserError(f"every example is longer than max_pieces ({job.settings.max_pieces})")
    sampled = [_sampled(_tagged(dev, vocabulary), DEV_ROWS // len(dev_sets) or 1) for dev in dev_sets]
    save_keys(examples, job.parent, job.output)
    return Prepared(
        fingerprint=fingerprint,
        examples=counts,
        dev=encode(sampled, vocabulary, job.settings, work / "dev"),
        directions=[with_language_tags(direction, vocabulary) for direction in directions],
    )


def _sampled(part: Examples, rows: int) -> Examples:
    return replace(part, read=lambda: [part.sample(rows)])


def _vocabulary(job: TrainingJob) -> Vocabulary:
    for name in (SENTENCEPIECE_FILE, TOKENIZER_FILE):
        (job.output / name).unlink(missing_ok=True)
    if job.parent:
        shutil.copy(Vocabulary(job.parent).file, job.output)
    elif job.pretrained:
        save_tokenizer(job.pretrained, job.output)
    else:
        (job.output / SENTENCEPIECE_FILE).write_bytes(learn_vocabulary(job))
    return Vocabulary(job.output)


def _tagged(part: Examples, vocabulary: Vocabulary) -> Examples:
    direction = with_language_tags(part.direction, vocabulary)
    if missing := {*direction.source_tags, *direction.target_tags} - vocabulary.ids.keys():
        raise UserError(f"the parent's vocabulary has no tag {min(missing)}")
    return replace(part, direction=direction)
