"""Tokens a second of the trainer beside `Seq2SeqTrainer`, on the same model class, examples and batch size.

    python -m benchmarks.training DATASET --pair hi-bn --size tiny

The stock trainer is tried in each precision and attention kernel, with sentences grouped by length. It counts a batch
in sentences, so it gets the mean number in ours. Padding is not counted as tokens. It needs `accelerate`.
"""

import argparse
import contextlib
import io
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from schemas.options import load_settings
from schemas.training import SIZES, TrainSettings, required_pair
from training.batches import PADDING, Batches, encode
from training.dataset import Dataset
from training.devices import Devices
from training.loop import Run
from training.network import new_network
from training.recipes import Ingredients
from training.vocabulary import learn_vocabulary
from transforms.translate.model_text import SENTENCEPIECE_FILE, Vocabulary

# Not timed: the first steps allocate the optimiser's state.
WARM_STEPS = 3
PAD_ID = 1


def clock() -> float:
    """On a CPU, process time, which other work on the machine disturbs less; so compare with one thread."""
    if not torch.cuda.is_available():
        return time.process_time()
    torch.cuda.synchronize()
    return time.perf_counter()


def ours(batches: Batches, pieces: int, settings: TrainSettings, steps: int) -> float:
    run, marks = Run(new_network(pieces, settings), [], settings, Devices(settings)), []
    for step, (batch, _) in enumerate(islice(batches.stream(), WARM_STEPS + steps + 1), 1):
        marks.append((clock(), batch.tokens))
        run.step([batch], step)
    return _rate(marks)


def stock(batches: Batches, pieces: int, settings: TrainSettings, steps: int, bfloat16: bool, attention: str) -> float:
    marks, epoch = [], batches.once()
    rows = [
        {"input_ids": source[source != PADDING].tolist(), "labels": target[target != PADDING].tolist()}
        for batch in epoch
        for source, target in zip(batch.source, batch.target, strict=True)
    ]

    def collate(chosen: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
        source = pad_sequence([torch.tensor(row["input_ids"]) for row in chosen], True, PAD_ID)
        labels = pad_sequence([torch.tensor(row["labels"]) for row in chosen], True, PADDING)
        marks.append((clock(), sum(len(row["input_ids"]) + len(row["labels"]) for row in chosen)))
        shifted = labels.roll(1, 1).masked_fill_(labels.roll(1, 1) == PADDING, PAD_ID)
        shifted[:, 0] = network.config.decoder_start_token_id
        return {"input_ids": source, "attention_mask": source != PAD_ID, "decoder_input_ids": shifted, "labels": labels}

    network: Any = new_network(pieces, settings)
    network.set_attn_implementation(attention)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        arguments = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=round(len(rows) / len(epoch)),
            train_sampling_strategy="group_by_length",
            max_steps=WARM_STEPS + steps,
            label_smoothing_factor=settings.label_smoothing,
            bf16=bfloat16,
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            disable_tqdm=True,
        )
        transformers.Seq2SeqTrainer(network, arguments, collate, rows).train()
    return _rate(marks)


def _rate(marks: list[tuple[float, int]]) -> float:
    """From the time at which each batch was taken up, and its tokens."""
    timed = marks[WARM_STEPS:]
    return sum(tokens for _, tokens in timed[:-1]) / (timed[-1][0] - timed[0][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", metavar="DATASET")
    parser.add_argument("--pair", default="hi-bn")
    parser.add_argument("--size", choices=list(SIZES), default="tiny")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = load_settings(TrainSettings, None, options.set, {"size": options.size, "threads": 1}).at_size()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job = Ingredients(*required_pair(options.pair), Dataset(options.data)).job("ft-both", settings, folder)
        (folder / SENTENCEPIECE_FILE).write_bytes(learn_vocabulary(job))
        vocabulary = Vocabulary(folder)
        batches = Batches(folder / "train", encode(job.examples, vocabulary, settings, folder / "train"), settings)
        common = (batches, len(vocabulary.ids), settings, options.steps)
        speed = ours(*common)
        print(f"{options.size}: {len(vocabulary.ids):,} pieces, batches of {settings.batch_tokens:,} tokens")
        print(f"{'edu-corpus':36}{speed:10,.0f} tokens/s", flush=True)
        for bfloat16, attention in product((True, False), ("eager", "sdpa")):
            theirs = stock(*common, bfloat16, attention)
            label = f"Seq2SeqTrainer, {'bfloat16' if bfloat16 else 'float32'}, {attention}"
            print(f"{label:36}{theirs:10,.0f} tokens/s; ours is {speed / theirs:.1f}x", flush=True)


if __name__ == "__main__":
    main()
