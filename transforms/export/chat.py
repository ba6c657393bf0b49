"""Conversations for fine-tuning a chat model, as TRL and OpenAI's API take them."""

from typing import BinaryIO

import polars as pl

from schemas.languages import get_language


def write_chat(languages: tuple[str, ...], rows: pl.DataFrame, file: BinaryIO) -> None:
    """The user gives the first language's text. The assistant answers in each of the others, on a line of its own."""
    source, *targets = languages
    turns = {
        "system": pl.lit(_instruction(source, targets)),
        "user": pl.col(source),
        "assistant": pl.concat_str(targets, separator="\n"),
    }
    messages = [pl.struct(role=pl.lit(role), content=content) for role, content in turns.items()]
    rows.select("id", messages=pl.concat_list(messages)).write_ndjson(file)


def _instruction(source: str, targets: list[str]) -> str:
    *others, last = (get_language(code).name for code in targets)
    wanted = f"{', '.join(others)} and {last}, each on a line of its own" if others else last
    return f"Translate the user's message from {get_language(source).name} into {wanted}."
