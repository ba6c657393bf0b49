"""Cut running text into sentences."""

import re
from functools import cached_property
from itertools import pairwise

from schemas.languages import ALL_SENTENCE_MARKS, Language, get_language
from transforms.text.sentences import marks
from transforms.text.sentences.marks import BREAK, CONTEXT
from transforms.text.sentences.word_lists import sentence_words

# Before a small letter, a stop after a word this short may belong to an abbreviation that no list has.
LONGEST_UNLISTED_ABBREVIATION = 6
LONGEST_COMMON_ABBREVIATION = 4

# Thai and Lao mark the end of a sentence, and of many a phrase, with only a space. Pieces have this many characters
# or more, and the aligner joins those that belong together.
SHORTEST_UNMARKED_PIECE = 40

_UNMARKED_SCRIPTS = ("Thai", "Laoo")
# Not the signs that repeat or shorten a word, which take a space after them.
_PHRASE_GAP = re.compile(
    r"(?<=[\u0e01-\u0e2e\u0e30-\u0e45\u0e47-\u0e4e\u0e81-\u0ec4\u0ec8-\u0ecd])\s+(?=[ก-ฮเ-ไກ-ຮເ-ໄ])"
)
_IN_WORD = rf"[^\s,;:'’\"){re.escape(ALL_SENTENCE_MARKS)}]"
_NEXT_WORD = re.compile(rf"[{re.escape(marks.OPENING)}]{{0,3}}({_IN_WORD}{{0,{CONTEXT}}})([.۔]?)")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+(?:[^\W\d]|Sc|Tech|Phil)")
_VARIABLE = re.compile(r"[b-zα-ω]|d[a-z]|pi|[a-z]{1,2}[\d_(^=-].*")
_NUMBER = re.compile(r"\d.*|[IVX]{2,}|[B-HJ-Z]\d*")
_FACTORIAL = re.compile(r"(?:.*[^A-Za-z])?[A-Za-z]|.*[\d)]")
# After a Japanese quotation, these particles carry the sentence on.
_PARTICLES = "とっのをがはにやなで"


def split_sentences(text: str, language: str) -> list[str]:
    """Return the sentences as written. Only white space between them is lost."""
    cuts = [*sentence_starts(text, language), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def sentence_starts(text: str, language: str) -> list[int]:
    """Return the offset of each sentence, from 0."""
    facts = get_language(language)
    splitter = _Splitter(text, facts)
    starts = [0, *(mark.end() for mark in marks.possible_ends(text, facts) if splitter.ends_sentence(mark))]
    return _with_phrase_gaps(text, starts) if facts.script.code in _UNMARKED_SCRIPTS else starts


def _with_phrase_gaps(text: str, starts: list[int]) -> list[int]:
    cuts = []
    for start, end in pairwise([*starts, len(text)]):
        cuts.append(start)
        for gap in _PHRASE_GAP.finditer(text, start, end):
            if min(gap.start() - cuts[-1], end - gap.end()) >= SHORTEST_UNMARKED_PIECE:
                cuts.append(gap.end())
    return cuts


class _Splitter:
    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        self.words = sentence_words(language)
        self.english = get_language("en").sentences
        self.letters = marks.letters_of(language.script)
        self.has_capitals = language.script.has_capitals

    def ends_sentence(self, match: re.Match[str]) -> bool:
        mark, closing, space = match.groups()
        start, end = match.span()
        if end == len(self.text):
            return False
        if mark[0] == BREAK or BREAK in space:
            return True
        after = self.text[end]
        if mark[0] in marks.DANDA_LETTERS:
            return start in self._typed_dandas
        if after in ",;:،，、":
            return False
        sure = mark[0] not in marks.UNSURE_MARKS
        if sure and space and not closing:
            return True
        before = self.text[max(0, start - CONTEXT) : start]
        following = _NEXT_WORD.match(self.text, end)
        assert following  # Every part of the pattern is optional.
        if closing and (after.islower() or after in _PARTICLES or following[1] in self.words.continuers):
            return False
        if sure:
            # Machine translation turns the point of a decimal into a danda, and may move words in between.
            decimal = after.isdigit() and any(map(str.isdigit, before)) and self.language.spaced
            return bool(space) or not decimal
        if mark[0] in marks.BARS:
            return marks.is_typed_danda(match, before, self.letters)
        word = before.rsplit(None, 1)[-1].lstrip(marks.OPENING) if before[-1:].strip() else ""
        if mark[0] == "." and self.language.script.code in _UNMARKED_SCRIPTS:
            return False
        if not space:
            return self._ends_unspaced(word, mark, following)
        if mark[0] == "…" or mark.startswith(("..", ". .")):
            return following[1].istitle() and following[1] != "I"
        if mark[0] == "!":
            return after.isupper() or not _FACTORIAL.fullmatch(word)
        return mark[0] not in marks.FULL_STOPS or self._is_full_stop(word, following)

    def _is_native(self, character: str) -> bool:
        return bool(character) and character in self.letters

    def _ends_unspaced(self, word: str, mark: str, following: re.Match[str]) -> bool:
        """A forgotten space, as opposed to `3.14`, `ocw.mit.edu` or `torch.Tensor`."""
        if len(mark) > 1 or "." in word or not self._is_native(word[-1:]) or not self._is_native(following[0][:1]):
            return False
        if self.has_capitals:
            opens = following[1].istitle() and following[1].lower() in self.words.openers and len(following[1]) > 1
            return opens and word.islower() and len(word) > 1 and self._is_full_stop(word, following)
        if mark == "…":
            return self.language.spaced
        return mark not in marks.FULL_STOPS or (not following[2] and self._is_full_stop(word, following))

    def _is_full_stop(self, word: str, following: re.Match[str]) -> bool:
        # English terms turn up in every language.
        words = self.english if word.isascii() and self.language.script.code != "Latn" else self.words
        name, next_word = word.lower(), following[1]
        if word in words.leading:
            # Some initials are also words: आई is both "I" and "came".
            return not word.isascii() and next_word in words.openers
        if name in words.numbering and _NUMBER.fullmatch(next_word):
            return False
        next_is_initial = len(next_word) == 1 and next_word.isupper() and bool(following[2])
        opens = self._is_opener(next_word) and not next_word.islower() and not next_is_initial
        if self.words.ordinal_stop and word.isdigit() and len(word) <= len("31"):
            return opens
        if name in words.trailing or ("." in word and self._is_dotted_abbreviation(word)):
            return opens
        if len(word) == 1 and word.isupper():
            if next_word.islower() and len(next_word) > 2:
                return next_word in self.words.openers  # Not in "E. coli".
            return opens or not (next_is_initial or self._may_be_surname(next_word))
        if next_word[:1].islower() and self.has_capitals and word.isalpha():
            return (
                len(word) > LONGEST_UNLISTED_ABBREVIATION
                or (len(word) > LONGEST_COMMON_ABBREVIATION and next_word in self.words.openers)
                or bool(_VARIABLE.fullmatch(next_word))
                or name in self._unstopped_words
            )
        return True

    def _is_opener(self, word: str) -> bool:
        """Without a list, a word that the text also has in small letters is taken for one."""
        return word.lower() in (self.words.openers or self._unstopped_words)

    def _is_dotted_abbreviation(self, word: str) -> bool:
        return bool(_DOTTED.fullmatch(word)) or word.partition(".")[0] in self.words.leading | self.words.trailing

    def _may_be_surname(self, word: str) -> bool:
        ordinary = word.endswith(("ing", "ally", "ely", "tly", "rly")) or word.lower() in self._unstopped_words
        return len(word) > 1 and word.istitle() and not ordinary

    @cached_property
    def _typed_dandas(self) -> set[int]:
        return marks.letters_typed_for_danda(self.text, self.language)

    @cached_property
    def _unstopped_words(self) -> frozenset[str]:
        """A word that the text also uses bare and in small letters is neither an abbreviation nor a name."""
        return frozenset(self.text.split())
