"""Serve a model as a translation page and a JSON API, on this machine's loopback address only."""

import argparse
from collections.abc import Sequence
from itertools import permutations

from schemas.errors import UserError
from schemas.languages import LANGUAGES
from schemas.options import load_settings
from schemas.settings import Settings


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    settings = load_settings(Settings, options.config, options.set)
    from training.serving import TranslationService
    from transforms.translate.load import load_translator
    from transforms.translate.local import LocalTranslator
    from transforms.translate.trained import TrainedTranslator

    translator = load_translator(options.model, settings.translate, settings.cache)
    if translator.dollars_per_million_characters:
        raise UserError(f"{translator.name} is paid for, and only local models are served")
    if isinstance(translator, TrainedTranslator):
        directions = [(direction.source, direction.target) for direction in translator.record.directions]
    elif not (directions := [pair for pair in permutations(LANGUAGES, 2) if translator.supports(*pair)]):
        raise UserError(f"{translator.name} translates between none of {', '.join(LANGUAGES)}")
    if isinstance(translator, LocalTranslator):
        translator.shares_gpu = False
    # Loads the weights, so that a broken model fails here and the first request is quick.
    translator.translate(["1"], *directions[0])
    with TranslationService(translator, directions).server(options.port) as server:
        print(f"Serving {translator.name} at {server.url} (Ctrl+C stops it)", flush=True)
        server.serve_forever()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus serve", description=__doc__)
    add = parser.add_argument
    add("--model", required=True, metavar="MODEL", help="a trained model's folder, or any local translator")
    add("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")
    add("--config", metavar="FILE", help="settings as TOML, in the table `translate`")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.beam=1")
    return parser
