"""Sentences a second beside `transformers.generate`, with the same model, beam and sentences, on one thread each.

python -m benchmarks.translation SOURCES [--references FILE] [--model google-t5/t5-small --from en --to de]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sacrebleu.metrics.chrf import CHRF

from schemas.translation import TranslateSettings
from transforms.translate.convert import import_transformers
from transforms.translate.desk import Desk
from transforms.translate.local import OUTPUT_RATIO, OUTPUT_SLACK
from transforms.translate.pretrained import PretrainedTranslator

Run = Callable[[list[str]], list[str]]


def ours(translator: PretrainedTranslator, source: str, target: str) -> Run:
    """The whole path of a build: terms, retries and writing to an empty store."""

    def run(sentences: list[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as cache:
            desk = Desk(translator, source, target, translator.settings, cache)
            return [outcome.text or "" for outcome in desk.translate(sentences)]

    return run


def generate(translator: PretrainedTranslator, source: str, target: str, batch_size: int, by_length: bool) -> Run:
    import torch

    transformers = import_transformers()
    torch.set_num_threads(1)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(translator.name).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(translator.name)
    start = "decoder_start_token_id" if translator.description.family == "mbart25" else "forced_bos_token_id"
    forced = {start: tokenizer.convert_tokens_to_ids(prefix[0])} if (prefix := translator.target_prefix(target)) else {}

    def run(sentences: list[str]) -> list[str]:
        ids = [tokenizer.convert_tokens_to_ids(pieces) for pieces in translator.encode(sentences, source, target)]
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]) * by_length)
        texts: dict[int, str] = {}
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            inputs = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
            longest = OUTPUT_RATIO * inputs["input_ids"].shape[1] + OUTPUT_SLACK
            output = model.generate(**inputs, num_beams=translator.settings.beam, max_new_tokens=longest, **forced)
            texts.update(zip(batch, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True))
        return [texts[index] for index in range(len(sentences))]

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--references", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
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
    settings = TranslateSettings(beam=options.beam, threads=1, device="cpu")
    task = (PretrainedTranslator(options.model, options.model, settings), options.source, options.target)
    systems = {
        "edu-corpus": ours(*task),
        "generate": generate(*task, options.batch_size, by_length=False),
        "generate, sorted by length": generate(*task, options.batch_size, by_length=True),
    }
    print(f"{len(sentences)} sentences, {options.model}, beam {options.beam}, CPU time of one thread")
    for name, run in systems.items():
        run(sentences[:1])
        started = time.process_time()
        translations = run(sentences)
        rate = len(sentences) / (time.process_time() - started)
        score = f"  chrF {CHRF().corpus_score(translations, [references]).score:.2f}" if references else ""
        print(f"{name:28}{rate:7.1f} sentences/s{score}", flush=True)


if __name__ == "__main__":
    main()
