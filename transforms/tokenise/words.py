"""Word tokens: IndicNLP's for Indian languages, and Moses' for the others."""

from collections.abc import Callable
from functools import cache, partial

import polars as pl

from schemas.languages import LANGUAGES


@cache
def _tokeniser(language: str) -> Callable[[str], list[str]]:
    if code := LANGUAGES[language].indicnlp_code:
        from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
        from indicnlp.tokenize.indic_tokenize import trivial_tokenize

        normaliser = IndicNormalizerFactory().get_normalizer(code)
        return lambda text: trivial_tokenize(normaliser.normalize(text), code)
    from sacremoses import MosesTokenizer

    return partial(MosesTokenizer(language).tokenize, escape=False)


def word_tokens(texts: pl.Series, language: str) -> pl.Series:
    tokenise = _tokeniser(language)
    return pl.Series(texts.name, [None if text is None else tokenise(text) for text in texts], pl.List(pl.String))
