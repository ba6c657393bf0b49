"""Tell which languages a file holds, and part them if it holds several."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from schemas.languages import LATIN, get_language
from transforms.pair.parting import part_texts
from transforms.pair.passages import PASSAGE_END, label_passages, sizes_by_language, without_markup
from transforms.read.names import OTHER
from transforms.read.track import Contents
from transforms.text.identify import identify, likely_language

# A file is judged by this many runs of cues or blocks, of this length, spread evenly over it.
SAMPLE_RUNS, RUN_LENGTH, SAMPLE_CHARACTERS = 10, 6, 1000
# A translation is about as long as its source. Much less of a second language is quotation, or was left untranslated.
LEAST_SECOND_SHARE = 0.35
# Some sentences are always taken for a language's neighbour.
LEAST_IN_ONE_SCRIPT = 0.6
# A translation that has only been begun still has this much of the language that its name gives.
LEAST_TRANSLATED = 0.05
# Fewer words cannot overrule a file's name within one script.
FEWEST_WORDS = 20


def by_language(contents: Contents, languages: Sequence[str]) -> dict[str, Contents]:
    """Each language's part of a file. `languages` are those that it may be in, the likeliest first.

    A key is `OTHER`, or another language's code, for text in none of them. Parts keep the places of the blocks.
    """
    texts = [cue.text for cue in contents.cues] or [block.text for block in contents.blocks]
    kinds = ["cue"] * len(contents.cues) or [block.kind for block in contents.blocks]
    body = [text for text, kind in zip(texts, kinds, strict=True) if kind != "comment"]
    comments = [text for text, kind in zip(texts, kinds, strict=True) if kind == "comment"]
    shown, source = _languages_in(body, languages), []
    # Translators keep the source in comments. Any other comment is a note that no reader was meant to see.
    if shown and sum(map(len, comments)) >= LEAST_SECOND_SHARE * sum(map(len, body)):
        source = [code for code in _languages_in(comments, languages) if code in languages and code not in shown][:1]
    found = [*(shown or languages[:1]), *source]
    if len(found) == 1:
        return {found[0]: contents}
    parts = part_texts(
        texts, [block.column for block in contents.blocks], found, wrapped=contents.speech and not contents.cues
    )
    if contents.cues:
        cues = {
            code: [
                cue._replace(text=part[code]) for cue, part in zip(contents.cues, parts, strict=True) if code in part
            ]
            for code in found
        }
        return {code: replace(contents, cues=cues[code]) for code in found}
    return {code: _with_texts(contents, [part.get(code, "") for part in parts], code in source) for code in found}


def _with_texts(contents: Contents, texts: list[str], in_comments: bool) -> Contents:
    blocks = [
        block._replace(text=text, kind="paragraph" if in_comments and block.kind == "comment" else block.kind)
        for block, text in zip(contents.blocks, texts, strict=True)
    ]
    return replace(contents, blocks=blocks)


def _languages_in(texts: list[str], languages: Sequence[str]) -> list[str]:
    """Those that make up much of the texts, the greatest first."""
    if len(texts) > SAMPLE_RUNS * RUN_LENGTH:
        starts = np.linspace(0, len(texts) - RUN_LENGTH, SAMPLE_RUNS).astype(int)
        texts = [text for start in starts for text in texts[start : start + RUN_LENGTH]]
    longest = SAMPLE_CHARACTERS * SAMPLE_RUNS * RUN_LENGTH // max(len(texts), 1)
    passages = [without_markup(piece) for text in texts for piece in PASSAGE_END.split(text[:longest])]
    if not passages:
        return []
    labelled = list(zip(passages, *label_passages(passages, languages), strict=True))
    totals = sizes_by_language(labelled).most_common()
    found = [label for label, size in totals if size >= _least_share(label, totals[0][0], languages[0]) * totals[0][1]]
    named = (_named(" ".join(text for text, own, _ in labelled if own == label), label, languages) for label in found)
    return list(dict.fromkeys(named))


def _least_share(label: str, main: str, expected: str) -> float:
    if OTHER in (label, main):
        return LEAST_SECOND_SHARE
    if (script := get_language(label).script) == get_language(main).script:
        return LEAST_IN_ONE_SCRIPT
    return LEAST_TRANSLATED if label == expected and script != LATIN else LEAST_SECOND_SHARE


def _named(text: str, label: str, languages: Sequence[str]) -> str:
    """A passage goes by its script, but all of them together may prove to be a look-alike."""
    if label == OTHER:
        guess = likely_language(text)
        return guess if guess and guess not in languages else OTHER
    sharing = [code for code in languages if get_language(code).script == get_language(label).script]
    if get_language(label).spaced and len(text.split()) < FEWEST_WORDS:
        return sharing[0]
    return identify(text, sharing) or likely_language(text) or label
