"""`<REW>` tags around maths, code and addresses, which teach a model to copy what stands between them."""

import polars as pl

from transforms.text.notation import notation_spans

TERM_OPEN, TERM_CLOSE = "<REW>", "</REW>"


def tag_terms(text: str) -> str:
    return _tagged(text, _terms(text))


def tag_shared_terms(pairs: pl.DataFrame) -> pl.DataFrame:
    """Tag both sides, but only the terms that the target does copy."""
    rows = []
    for source, target in pairs.iter_rows():
        shared = _terms(source) & _terms(target)
        rows.append((_tagged(source, shared), _tagged(target, shared)))
    return pl.DataFrame(rows, schema=pairs.schema, orient="row")


def remove_tags(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(f"{TERM_OPEN}|{TERM_CLOSE}", "")


def _terms(text: str) -> set[str]:
    return {text[start:end] for start, end in notation_spans(text)}


def _tagged(text: str, terms: set[str]) -> str:
    parts, done = [], 0
    for start, end in sorted(notation_spans(text)) if terms else ():
        if start >= done and text[start:end] in terms:
            parts += [text[done:start], TERM_OPEN, text[start:end], TERM_CLOSE]
            done = end
    return "".join(parts) + text[done:]
