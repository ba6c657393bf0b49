"""Tokens a second of the trainer beside `Seq2SeqTrainer`, on the same model class, examples and batch size.

    python -m benchmarks.training DATASET --pair hi-bn --size tiny

The stock trainer is tried with each attention kernel, on a CPU with each precision, and on a GPU with `torch.compile`.
It groups sentences by length, and counts a batch in sentences, so it gets the mean number in ours. Padding is not
counted. With `--set lora_rank=16` both train PEFT's adapters. It needs `accelerate`.
"""

import argparse
import contextlib
import io
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from schemas.options import load_settings
from schemas.training import SIZES, TrainSettings, required_pair
from training.data.batches import PADDING, Batches, encode
from training.data.pairs import DatasetPairs
from training.data.vocabulary import learn_vocabulary
from training.loop.devices import Devices
from training.loop.run import Run
from training.model.lora import add_adapters
from training.model.network import new_network
from training.recipes.ingredients import Ingredients
from transforms.translate.model_text import SENTENCEPIECE_FILE, Vocabulary

PAD_ID = 1
ON_GPU = torch.cuda.is_available()
# Not timed: the first steps allocate the optimiser's state, and on a GPU they meet most shapes of batch.
WARM_STEPS = 300 if ON_GPU else 3
OURS = "edu-corpus"


@dataclass(frozen=True)
class Peer:
    attention: str
    bfloat16: bool = True
    compile_mode: str | None = None
    # Lengths are padded to a multiple of this. CUDA graphs need few shapes.
    length_step: int = 1


PEERS = {"eager": Peer("eager"), "sdpa": Peer("sdpa")}
if ON_GPU:
    PEERS["compile"] = Peer("sdpa", compile_mode="default")
    PEERS["compile-graphs"] = Peer("sdpa", compile_mode="reduce-overhead", length_step=16)
else:
    PEERS |= {"eager-float32": Peer("eager", bfloat16=False), "sdpa-float32": Peer("sdpa", bfloat16=False)}


class Meter:
    """Is told of each batch as it is taken up, and times those after the warm-up."""

    def __init__(self, steps: int) -> None:
        self.batches = WARM_STEPS + steps + 1
        self._tokens: list[int] = []
        self._times: list[float] = []

    def count(self, tokens: int) -> None:
        self._tokens.append(tokens)
        if len(self._tokens) in (WARM_STEPS + 1, self.batches):
            if ON_GPU:
                torch.cuda.synchronize()
            # Other work on the machine disturbs process time less; so compare CPUs with one thread.
            self._times.append(time.perf_counter() if ON_GPU else time.process_time())

    def rate(self) -> float:
        return sum(self._tokens[WARM_STEPS : self.batches - 1]) / (self._times[1] - self._times[0])


def ours(batches: Batches, pieces: int, settings: TrainSettings, steps: int) -> float:
    network = new_network(pieces, settings)
    if settings.lora_rank:
        add_adapters(network, settings)
    run, meter = Run(network, [], settings, Devices(settings)), Meter(steps)
    for step, (batch, _) in enumerate(islice(batches.stream(), meter.batches), 1):
        meter.count(batch.tokens)
        run.step([batch], step)
    return meter.rate()


def stock(batches: Batches, pieces: int, settings: TrainSettings, steps: int, peer: Peer) -> float:
    meter, epoch = Meter(steps), batches.once()
    rows = [
        {"input_ids": source[source != PADDING].tolist(), "labels": target[target != PADDING].tolist()}
        for batch in epoch
        for source, target in zip(batch.source, batch.target, strict=True)
    ]

    def collate(chosen: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
        source = pad_sequence([torch.tensor(row["input_ids"]) for row in chosen], True, PAD_ID)
        labels = pad_sequence([torch.tensor(row["labels"]) for row in chosen], True, PADDING)
        if peer.length_step > 1:
            longest = max(source.shape[1], labels.shape[1])
            length = longest + -longest % peer.length_step
            source = pad(source, (0, length - source.shape[1]), value=PAD_ID)
            labels = pad(labels, (0, length - labels.shape[1]), value=PADDING)
        meter.count(sum(len(row["input_ids"]) + len(row["labels"]) for row in chosen))
        shifted = labels.roll(1, 1).masked_fill_(labels.roll(1, 1) == PADDING, PAD_ID)
        shifted[:, 0] = network.config.decoder_start_token_id
        return {"input_ids": source, "attention_mask": source != PAD_ID, "decoder_input_ids": shifted, "labels": labels}

    network: Any = new_network(pieces, settings)
    network.set_attn_implementation(peer.attention)
    network.config.use_cache = False
    if settings.lora_rank:
        add_adapters(network, settings)
    # Its best: cuDNN's attention, the default on recent GPUs, stops to plan for each new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        arguments = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=round(len(rows) / len(epoch)),
            train_sampling_strategy="group_by_length",
            max_steps=meter.batches,
            label_smoothing_factor=settings.label_smoothing,
            bf16=peer.bfloat16,
            torch_compile_mode=peer.compile_mode,
            use_cpu=not ON_GPU,
            save_strategy="no",
            disable_tqdm=True,
        )
        transformers.Seq2SeqTrainer(network, arguments, collate, rows).train()
    return meter.rate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", metavar="DATASET")
    parser.add_argument("--general", metavar="DATASET", help="more rows, for a larger vocabulary")
    parser.add_argument("--pair", default="hi-bn")
    parser.add_argument("--size", choices=list(SIZES), default="tiny")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pieces", type=int, default=0, help="rows of the embeddings, to mimic a pretrained model")
    parser.add_argument("--systems", nargs="+", choices=[OURS, *PEERS], default=[OURS, *PEERS])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = load_settings(TrainSettings, None, options.set, {"size": options.size, "threads": 1}).at_size()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        general = DatasetPairs(options.general) if options.general else None
        ingredients = Ingredients([required_pair(options.pair)], DatasetPairs(options.data), general)
        job = ingredients.job("ft-both-mixed" if general else "ft-both", settings, folder)
        (folder / SENTENCEPIECE_FILE).write_bytes(learn_vocabulary(job))
        vocabulary = Vocabulary(folder)
        batches = Batches(folder / "train", encode(job.examples, vocabulary, settings, folder / "train"), settings)
        pieces = max(options.pieces, len(vocabulary.ids))
        common = (batches, pieces, settings, options.steps)
        print(f"{options.size}: {pieces:,} pieces, batches of {settings.batch_tokens:,} tokens")
        for system in options.systems:
            speed = ours(*common) if system == OURS else stock(*common, PEERS[system])
            line = f"{system if system == OURS else f'Seq2SeqTrainer, {system}':36}{speed:10,.0f} tokens/s"
            if ON_GPU:
                line += f"{torch.cuda.max_memory_allocated() / 1e9:6.1f} GB"
                torch.cuda.reset_peak_memory_stats()
            print(line, flush=True)


if __name__ == "__main__":
    main()
