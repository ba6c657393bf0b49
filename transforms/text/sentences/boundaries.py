"""Cut running text into sentences."""

import re
from functools import cache, cached_property
from itertools import pairwise

from schemas.languages import LANGUAGES
from transforms.text.sentences.word_lists import ENGLISH, SENTENCE_WORDS, SentenceWords

# Ends a sentence whatever stands around it: a new paragraph or a new speaker. It counts as white space.
BREAK = "\u2029"
# Characters looked at on each side of a mark, which keeps the work linear.
CONTEXT = 40
# Before a small letter, a stop after a word this short may belong to an abbreviation that no list has.
LONGEST_UNLISTED_ABBREVIATION = 6
LONGEST_COMMON_ABBREVIATION = 4

_OPENING = "\"'“‘([¿"
_CLOSING = "\"'”’)]»"
_DANDA = "।"
_BARS = "|│ǀ"
_NEXT_WORD = re.compile(rf"[{re.escape(_OPENING)}]{{0,3}}([^\s.,;:?!'’\")।]{{0,{CONTEXT}}})(\.?)")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+(?:[^\W\d]|Sc|Tech|Phil)")
_VARIABLE = re.compile(r"[b-zα-ω]|d[a-z]|pi|[a-z]{1,2}[\d_(^=-].*")
_NUMBER = re.compile(r"\d.*|[IVX]{2,}|[B-HJ-Z]\d*")
_FACTORIAL = re.compile(r"(?:.*[^A-Za-z])?[A-Za-z]|.*[\d)]")
_OPEN_BRACKET = re.compile(r"[({⟨][^)}⟩]*\Z")


def split_sentences(text: str, language: str) -> list[str]:
    """Return the sentences as written. Only white space between them is lost."""
    cuts = [*sentence_starts(text, language), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def sentence_starts(text: str, language: str) -> list[int]:
    """Return the offset of each sentence, from 0."""
    splitter = _Splitter(text, language)
    return [0, *(mark.end() for mark in splitter.candidates() if splitter.ends_sentence(mark))]


def starts_sentence(text: str, offset: int) -> bool:
    """A quick guess, for edits that are made before the text is cut."""
    before = text[max(0, offset - CONTEXT) : offset].rstrip(" \n\0\"'”’")
    return not before or before[-1] in ".?!।॥৷|…" + BREAK


@cache
def script_letters(language: str) -> str:
    """The language's letters and vowel signs, for use inside a character class."""
    codes = (code for block in LANGUAGES[language].script.letters for code in block)
    return "".join(letter for letter in map(chr, codes) if not letter.isdigit() and letter not in "।॥৷×÷")


@cache
def _mark_pattern(language: str, stand_ins: str) -> re.Pattern[str]:
    marks = re.escape(LANGUAGES[language].script.sentence_marks + "…" + stand_ins)
    closing = re.escape(_CLOSING)
    # Stray stops go with the sentence before them.
    return re.compile(rf"([{marks}{BREAK}][{marks}]*+(?: [.।](?!\S))*+)([{closing}]*+)(\s*+)")


class _Splitter:
    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = language
        self.words = SENTENCE_WORDS.get(language, SentenceWords())
        self.letters = script_letters(language)
        self.has_capitals = self.letters != self.letters.lower()

    def candidates(self) -> list[re.Match[str]]:
        stand_ins = _BARS + self._letter_for_danda() if _DANDA in LANGUAGES[self.language].script.sentence_marks else ""
        return list(_mark_pattern(self.language, stand_ins).finditer(self.text))

    def _letter_for_danda(self) -> str:
        """Typists without a danda key use I or l. That is believed only where it is the text's usual mark."""
        if _DANDA in self.text:
            return ""
        letters = re.findall(rf"[{self.letters}] ?([Il])(?!\S)", self.text)
        usual = len(letters) > max(1, self.text.count(".") + self.text.count("|"))
        return "".join(sorted(set(letters))) if usual else ""

    def ends_sentence(self, match: re.Match[str]) -> bool:
        mark, closing, space = match.groups()
        start, end = match.span()
        if end == len(self.text):
            return False
        if mark[0] == BREAK or BREAK in space:
            return True
        after = self.text[end]
        if after in ",;:":
            return False
        if mark[0] in "।॥৷" and space and not closing:
            return True
        before = self.text[max(0, start - CONTEXT) : start]
        following = _NEXT_WORD.match(self.text, end)
        assert following  # Every part of the pattern is optional.
        if closing and (after.islower() or following[1] in self.words.continuers):
            return False
        if mark[0] in "।॥৷":
            # Machine translation turns the point of a decimal into a danda, and may move words in between.
            return bool(space) or not (after.isdigit() and any(map(str.isdigit, before)))
        if mark[0] in _BARS + "Il":
            return self._is_typed_danda(before, match)
        word = before.rsplit(None, 1)[-1].lstrip(_OPENING) if before[-1:].strip() else ""
        if not space:
            return self._ends_unspaced(word, mark, following)
        if mark[0] == "…" or mark.startswith(("..", ". .")):
            return following[1].istitle() and following[1] != "I"
        if mark[0] == "!":
            return after.isupper() or not _FACTORIAL.fullmatch(word)
        return mark[0] != "." or self._is_full_stop(word, following)

    def _is_native(self, character: str) -> bool:
        return bool(character) and character in self.letters

    def _is_typed_danda(self, before: str, match: re.Match[str]) -> bool:
        """Tell a bar that stands for a danda from those in `|x|`, `P(A|B)` and `a | b`."""
        ahead = self.text[match.end() : match.end() + CONTEXT]
        if _OPEN_BRACKET.search(before) and not match[2]:
            return False
        if not self._is_native(before.rstrip().rstrip(_CLOSING)[-1:]):
            formula = re.split(f"[{self.letters}]", before)[-1]
            return match[1][0] in _BARS and "|" not in formula and bool(match[3]) and self._is_native(ahead[0])
        if self._is_native(ahead[0]):
            return bool(match[3]) or not re.match(r"[^\s|]+\|\s", ahead) or not before.endswith(" ")
        return bool(match[3]) and not re.match(rf"[^|{self.letters}]+(?<! )\||[^|{self.letters}]{{1,8}} \|", ahead)

    def _ends_unspaced(self, word: str, mark: str, following: re.Match[str]) -> bool:
        """A forgotten space, as opposed to `3.14`, `ocw.mit.edu` or `torch.Tensor`."""
        if len(mark) > 1 or "." in word or not self._is_native(word[-1:]) or not self._is_native(following[0][:1]):
            return False
        if self.has_capitals:
            opens = following[1].istitle() and following[1].lower() in self.words.openers and len(following[1]) > 1
            return opens and word.islower() and len(word) > 1 and self._is_full_stop(word, following)
        return mark != "." or (not following[2] and self._is_full_stop(word, following))

    def _is_full_stop(self, word: str, following: re.Match[str]) -> bool:
        # English terms turn up in every language.
        words = ENGLISH if word.isascii() else self.words
        name, next_word = word.lower(), following[1]
        if word in words.leading:
            # Some initials are also words: आई is both "I" and "came".
            return not word.isascii() and next_word in words.openers
        if name in words.numbering and _NUMBER.fullmatch(next_word):
            return False
        next_is_initial = len(next_word) == 1 and next_word.isupper() and bool(following[2])
        opens = next_word.lower() in self.words.openers and not next_word.islower() and not next_is_initial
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

    def _is_dotted_abbreviation(self, word: str) -> bool:
        return bool(_DOTTED.fullmatch(word)) or word.partition(".")[0] in self.words.leading | self.words.trailing

    def _may_be_surname(self, word: str) -> bool:
        ordinary = word.endswith(("ing", "ally", "ely", "tly", "rly")) or word.lower() in self._unstopped_words
        return len(word) > 1 and word.istitle() and not ordinary

    @cached_property
    def _unstopped_words(self) -> frozenset[str]:
        """A word that the text also uses bare and in small letters is neither an abbreviation nor a name."""
        return frozenset(self.text.split())
