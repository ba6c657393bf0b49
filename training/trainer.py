"""The one trainer: from any streams of (source text, target text) to a finished model folder.

examples = Examples.of_pairs("edits", Direction(source="hi", target="hi"), lambda: pairs)
train(TrainingJob([examples], Path("model"), TrainSettings(size="tiny")))
TrainedTranslator("model", TranslateSettings()).translate(sentences, "hi", "hi")
"""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import torch

from schemas.errors import UserError
from schemas.training import INHERITED_SETTINGS, RECORD_FILE, ModelRecord, TrainSettings, read_record
from training.data.batches import Batches
from training.data.preparation import Prepared, prepare
from training.job import TrainingJob
from training.loop.checkpoints import CHECKPOINT_FILE, Snapshots
from training.loop.devices import Devices
from training.loop.run import Run
from training.model.export import WEIGHTS_FOLDER, export, with_weights
from training.model.folder import WORK_FOLDER, claim
from training.model.lora import add_adapters, merge_adapters
from training.model.network import load_network, new_network
from training.model.pretrained import load_pretrained
from transforms import storage
from transforms.translate.model_text import Vocabulary

LIBRARIES = ("edu-corpus", "torch", "transformers", "ctranslate2", "sentencepiece")


def train(job: TrainingJob) -> ModelRecord:
    """Safe to call again: a finished model is left as it is, and an unfinished one goes on from its last checkpoint."""
    directions = job.directions or [part.direction for part in job.examples[:1]]
    job = replace(job, settings=_full_settings(job), directions=directions)
    devices = Devices(job.settings)
    with ExitStack() as stack:
        if devices.rank == 0:
            stack.callback(claim(job.output).release)
        prepared = devices.on_first(lambda: prepare(job))
        try:
            record = prepared if isinstance(prepared, ModelRecord) else _run(job, prepared, devices)
        except torch.OutOfMemoryError:
            raise UserError(f"the GPU ran out of memory: set batch_tokens below {job.settings.batch_tokens}") from None
        devices.on_first(lambda: shutil.rmtree(job.output / WORK_FOLDER, ignore_errors=True))
    return record


def _full_settings(job: TrainingJob) -> TrainSettings:
    if job.settings.lora_rank and not (job.parent or job.pretrained):
        raise UserError("lora_rank needs a model to adapt: use a recipe that has a parent, such as ft-pretrained")
    if not job.parent:
        return job.settings.at_size()
    parent, given = read_record(job.parent).settings, job.settings.model_dump(exclude_unset=True)
    inherited = parent.model_dump(include=INHERITED_SETTINGS)
    for name in sorted(inherited.keys() & given.keys()):
        if given[name] != inherited[name]:
            raise UserError(f"{name} is {given[name]} here, but the parent {job.parent} has {inherited[name]}")
    return TrainSettings.model_validate(given | inherited).at_size()


def _network(job: TrainingJob) -> Any:
    if job.parent:
        return load_network(job.parent / WEIGHTS_FOLDER)
    if job.pretrained:
        return load_pretrained(job.pretrained)
    return new_network(len(Vocabulary(job.output).ids), job.settings)


def _may_keep_parent(parent: ModelRecord, settings: TrainSettings, prepared: Prepared) -> bool:
    """Dev perplexity would not show that the parent lacks one of the child's other directions, or its tags."""
    alike = set(prepared.directions) <= set(parent.directions) and parent.settings.term_tags == settings.term_tags
    return alike and not settings.steps


def _final_network(job: TrainingJob, network: Any, weights: dict[str, torch.Tensor]) -> Any:
    if job.settings.lora_rank:
        # Loaded afresh, because training may have rounded the frozen weights to bfloat16.
        return merge_adapters(_network(job), weights, job.settings)
    return with_weights(network, weights)


def _run(job: TrainingJob, prepared: Prepared, devices: Devices) -> ModelRecord:
    network, work = _network(job), job.output / WORK_FOLDER
    if job.settings.lora_rank:
        add_adapters(network, job.settings)
    snapshots = Snapshots(work)
    has_dev = any(count.rows > count.too_long for count in prepared.dev)
    dev = Batches(work / "dev", prepared.dev, job.settings).once() if has_dev else []
    run = Run(network, dev, job.settings, devices)
    if devices.on_first((job.output / CHECKPOINT_FILE).exists):
        run.resume(job.output)
    elif job.parent:
        if has_dev and _may_keep_parent(read_record(job.parent), job.settings, prepared):
            devices.on_first(lambda: snapshots.add(run.optimiser.weights, run.progress))
        run.continue_from_parent(job.parent)
    run.train(Batches(work / "train", prepared.examples, job.settings), job.output, snapshots)
    kept_steps, dev_perplexity = run.choose_weights(snapshots)

    def publish() -> ModelRecord:
        export(_final_network(job, network, run.optimiser.weights), job.output)
        record = ModelRecord(
            fingerprint=prepared.fingerprint,
            architecture=network.config.model_type,
            recipe=job.recipe,
            parent=str(job.parent) if job.parent else job.pretrained,
            parent_fingerprint=read_record(job.parent).fingerprint if job.parent else None,
            datasets=dict(job.datasets),
            examples=tuple(prepared.examples),
            directions=tuple(prepared.directions),
            language_files=tuple(job.language_files),
            settings=job.settings,
            progress=run.progress,
            kept_steps=tuple(kept_steps),
            dev_perplexity=dev_perplexity,
            versions={name: version(name) for name in LIBRARIES},
        )
        storage.write_bytes(str(job.output / RECORD_FILE), record.model_dump_json(indent=1).encode())
        return record

    return devices.on_first(publish)
