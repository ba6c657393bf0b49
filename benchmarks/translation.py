"""Sentences a second beside `transformers.generate`, with the same model, beam and sentences, on one thread or a GPU.

python -m benchmarks.translation SOURCES [--references FILE] [--model google-t5/t5-small --from en --to de]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from sacrebleu.metrics.chrf import CHRF

from schemas.translation import TranslateSettings
from training.model.export import WEIGHTS_FOLDER
from transforms.translate.convert import import_transformers
from transforms.translate.load import load_translator
from transforms.translate.local import END, OUTPUT_RATIO, OUTPUT_SLACK, LocalTranslator
from transforms.translate.pretrained import PretrainedTranslator
from transforms.translate.sentences import SentenceTranslator
from transforms.translate.trained import TrainedTranslator

Run = Callable[[list[str]], list[str]]


def ours(translator: LocalTranslator, source: str, target: str) -> Run:
    """The whole path of a build: terms, retries and writing to an empty store."""

    def run(sentences: list[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as cache:
            path = SentenceTranslator(translator, source, target, translator.settings, cache)
            return [made.text or "" for made in path.translate(sentences)]

    return run


def generate(translator: LocalTranslator, source: str, target: str, batch_size: int, by_length: bool) -> Run:
    import torch

    transformers = import_transformers()
    torch.set_num_threads(1)
    # Its best: cuDNN's attention, the default on recent GPUs, stops to plan for each new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if isinstance(translator, TrainedTranslator):
        weights, ids, mbart25 = str(translator.folder / WEIGHTS_FOLDER), translator.vocabulary.ids, False
    else:
        assert isinstance(translator, PretrainedTranslator)
        weights, mbart25 = translator.name, translator.description.family == "mbart25"
        ids = transformers.AutoTokenizer.from_pretrained(weights).get_vocab()
    dtype = translator.gpu_type if translator.gpus else "float32"
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(weights, dtype=dtype).to(translator.device).eval()
    pieces, prefix = {index: piece for piece, index in ids.items()}, translator.target_prefix(target)
    forced = {"decoder_start_token_id" if mbart25 else "forced_bos_token_id": ids[prefix[0]]} if prefix else {}
    padding = model.config.pad_token_id

    def run(sentences: list[str]) -> list[str]:
        encoded = [
            torch.tensor([ids.get(piece, ids["<unk>"]) for piece in found])
            for found in translator.encode(sentences, source, target)
        ]
        order = sorted(range(len(encoded)), key=lambda index: len(encoded[index]) * by_length)
        texts: dict[int, str] = {}
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            inputs = torch.nn.utils.rnn.pad_sequence([encoded[index] for index in batch], True, padding).to(
                model.device
            )
            search = {
                "num_beams": translator.settings.beam,
                "max_new_tokens": OUTPUT_RATIO * inputs.shape[1] + OUTPUT_SLACK,
            }
            output = model.generate(inputs, attention_mask=inputs != padding, **search, **forced)
            found = [[pieces.get(index, END) for index in row[1:]] for row in output.tolist()]
            hypotheses = [list(takewhile(END.__ne__, row)) for row in found]
            texts.update(zip(batch, translator.decode(hypotheses, source, target), strict=True))
        return [texts[index] for index in range(len(sentences))]

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--references", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small", help="a hub name, or a trained model's folder")
    parser.add_argument("--from", dest="source", default="en")
    parser.add_argument("--to", dest="target", default="de")
    parser.add_argument("--beam", type=int, default=TranslateSettings().beam)
    parser.add_argument("--batch-size", type=int, default=16, help="of transformers")
    parser.add_argument("--limit", type=int, default=200)
    options = parser.parse_args()
    sentences, references = (
        path and path.read_text(encoding="utf-8").splitlines()[: options.limit]
        for path in (options.sources, options.references)
    )
    settings = TranslateSettings(beam=options.beam, threads=1)
    translator = load_translator(options.model, settings)
    assert isinstance(translator, LocalTranslator), "the model must be a local one"
    task = (translator, options.source, options.target)
    clock, timed = (time.perf_counter, "on a GPU") if translator.gpus else (time.process_time, "CPU time of one thread")
    systems = {
        "edu-corpus": ours(*task),
        "generate": generate(*task, options.batch_size, by_length=False),
        "generate, sorted by length": generate(*task, options.batch_size, by_length=True),
    }
    print(f"{len(sentences)} sentences, {options.model}, beam {options.beam}, {timed}")
    for name, run in systems.items():
        run(sentences[:1])
        started = clock()
        translations = run(sentences)
        rate = len(sentences) / (clock() - started)
        score = f"  chrF {CHRF().corpus_score(translations, [references]).score:.2f}" if references else ""
        print(f"{name:28}{rate:7.1f} sentences/s{score}", flush=True)


if __name__ == "__main__":
    main()
