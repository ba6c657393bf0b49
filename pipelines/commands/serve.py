"""Serve a translator as a page and a JSON API, on this machine's loopback address only."""

import argparse
from collections.abc import Sequence

from pipelines.demo.service import TranslationService
from pipelines.web.server import LocalServer
from schemas.errors import UserError
from schemas.languages import BUILT_IN_LANGUAGES, use_languages
from schemas.options import load_settings
from schemas.settings import Settings
from transforms import storage
from transforms.text.terms import read_glossary
from transforms.translate.load import SPEC_HELP, load_translator
from transforms.translate.local import LocalTranslator


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    settings = load_settings(Settings, options.config, options.set, {"languages": options.languages})
    use_languages(settings.language_files)
    cache = settings.cache or storage.default_cache()
    translator = load_translator(options.model, settings.translate, cache)
    others = () if options.languages else BUILT_IN_LANGUAGES
    languages = list(dict.fromkeys([*settings.languages, *others]))
    if not (directions := translator.directions(languages)):
        raise UserError(f"{translator.name} translates between none of {', '.join(languages)}: give --languages")
    glossary = read_glossary(settings.translate.glossary, [code for pair in directions for code in pair])
    if isinstance(translator, LocalTranslator):
        translator.shares_gpu = False
        # Loads the weights, so that a broken model fails here and the first request is quick.
        translator.translate(["1"], *directions[0])
    service = TranslationService(translator, directions, settings.translate, glossary, cache)
    with LocalServer(service.app(), options.port) as server:
        print(f"Serving {translator.name} at {server.url} (Ctrl+C stops it)", flush=True)
        if (budget := translator.budget(settings.translate.budget)) is not None:
            print(f"It will send at most {budget:,} {translator.unit} (translate.budget).", flush=True)
        server.serve_forever()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus serve", description=__doc__)
    add = parser.add_argument
    add("--model", required=True, metavar="SPEC", help=SPEC_HELP)
    add("--languages", metavar="CODE,...", help="those to offer; by default English and the Indian ones that it has")
    add("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")
    add("--config", metavar="FILE", help="settings as TOML, in the table `translate`")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.beam=1")
    return parser
