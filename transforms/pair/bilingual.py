"""Tell which languages a file holds, and part them if it holds several."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from schemas.languages import LATIN, get_language
from transforms.pair.parting import part_texts
from transforms.pair.passages import MARKUP, PASSAGE_END, label_passages, sizes_by_language, without_markup
from transforms.read.names import OTHER
from transforms.read.track import Contents
from transforms.text.characters import OTHER_SCRIPT
from transforms.text.identify import common_word_counts, identify, likely_language, listed_look_alikes
from transforms.text.words import find_words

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
# A text needs no closer look with this share of its words in one script, this share of those among its language's
# commonest, and this many times as many of those as of any look-alike's.
PLAIN_SHARE, PLAIN_COMMON_SHARE, PLAIN_LEAD = 0.85, 0.13, 4


def by_language(contents: Contents, languages: Sequence[str]) -> dict[str, Contents]:
    """Each language's part of a file. `languages` are those that it may be in, the likeliest first.

    A key is `OTHER`, or another language's code, for text in none of them. Parts keep the places of the blocks.
    """
    texts = [cue.text for cue in contents.cues] or [block.text for block in contents.blocks]
    body = texts if contents.cues else [block.text for block in contents.blocks if block.kind != "comment"]
    comments = [block.text for block in contents.blocks if block.kind == "comment"]
    shown, source = _languages_in(body, languages), []
    # Translators keep the source in comments. Any other comment is a note that no reader was meant to see.
    if shown and comments and sum(map(len, comments)) >= LEAST_SECOND_SHARE * sum(map(len, body)):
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
        starts = (run * (len(texts) - RUN_LENGTH) // (SAMPLE_RUNS - 1) for run in range(SAMPLE_RUNS))
        texts = [text for start in starts for text in texts[start : start + RUN_LENGTH]]
    longest = SAMPLE_CHARACTERS * SAMPLE_RUNS * RUN_LENGTH // max(len(texts), 1)
    texts = [text[:longest] for text in texts]
    if _is_plainly_in(" ".join(texts), languages):
        return [languages[0]]
    passages = [without_markup(piece) for text in texts for piece in PASSAGE_END.split(text)]
    if not passages:
        return []
    labelled = list(zip(passages, *label_passages(passages, languages), strict=True))
    totals = sizes_by_language(labelled).most_common()
    found = [label for label, size in totals if size >= _least_share(label, totals[0][0], languages[0]) * totals[0][1]]
    named = (_named(" ".join(text for text, own, _ in labelled if own == label), label, languages) for label in found)
    return list(dict.fromkeys(named))


def _is_plainly_in(text: str, languages: Sequence[str]) -> bool:
    """Most files are all in the first language, which one look at their words shows."""
    expected, *others = map(get_language, languages)
    if any(other.script == expected.script for other in others):
        return False
    # Composing the text is slow, and could only add a few common words.
    words = find_words(pl.Series([MARKUP.sub("", text)]))
    own = np.count_nonzero(words.in_script(expected.script))
    common, *rivals = (common_word_counts(words, each)[0] for each in (expected, *listed_look_alikes(expected)))
    return bool(
        own >= max(FEWEST_WORDS, PLAIN_SHARE * np.count_nonzero(words.scripts >= OTHER_SCRIPT))
        and common >= max(PLAIN_COMMON_SHARE * own, PLAIN_LEAD * max(rivals, default=0))
    )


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
