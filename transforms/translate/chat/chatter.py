"""Tell a bare translation from a refusal, and from one with a model's own words around it.

Each sign counts only where the source lacks it. The phrases are model-made.
"""

import regex

from schemas.languages import LATIN, get_language
from transforms.translate.interface import BadAnswerError

# An answer may be this many times as long as its source, and so many characters more.
MOST_GROWTH, SPARE_CHARACTERS = 2.0, 30
# A translation may spell out a name or two in Latin letters. More is an apology, a note or a romanisation.
MOST_NEW_LATIN_WORDS = 2
SHOWN_CHARACTERS = 80

_THOUGHTS = regex.compile(r"(?s)^(?:<think>)?.*?</think>")
_WRAPPERS = (("```", "```"), ("**", "**"), ('"', '"'), ("“", "”"), ("«", "»"), ("'", "'"), ("`", "`"))
_QUOTES = "\"“”«»„'‘’「」`*"
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]++")
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]++")
# "Translate" and "translation", in the scheduled languages and some others.
_TRANSLATE = regex.compile(
    r"(?i)translat|tradu[cizt]|übersetz|перев[оеё]|अनुवाद|भाषांतर|अणकार|तर्जु|অনুবাদ|અનુવાદ|ਅਨੁਵਾਦ|ଅନୁବାଦ|அனுவாத|மொழி ?பெயர்|"
    r"అనువ[ాద]|ಅನುವಾದ|ಭಾಷಾಂತರ|വിവർത്തന|പരിഭാഷ|පරිවර්තන|ترجم(?!ان)|ᱛᱚᱨᱡᱚᱢᱟ|ꯍꯟꯗꯣꯛ|翻[译譯訳]|译文|번역|แปล(?![งก])"
)
_ASSISTANT = regex.compile(
    r"(?i)\bas an ai\b|\b(?:ai|language) (?:model|assistant)\b|\bhope (?:this|that) helps|\blet me know if\b|"
    r"\bI(?: can(?:no|['’])t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:help|assist|provide|comply|fulfil|do that|answer|process)|^(?:sure|certainly|of course|okay)[,!.] here\b|"
    r"\(note:|भाषा मॉडल|ভাষা মডেল|(?:मदद|सहायता) नहीं कर (?:सकत|पाऊँग|पाऊंग)|अनुरोध (?:को )?पूरा नहीं|"
    r"(?:सहायता|मदत) करू शकत नाही|(?:সাহায্য|সহায়তা) করতে পার(?:ি|ব|ছি) না|உதவ முடியாது|సహాయం చేయలేను|مدد نہیں کر سکت"
)
# A few words and a colon. Many people type a colon for the visarga of अतः, and times and addresses have them too.
_LABEL = regex.compile(r"^(?P<label>[^:：]{1,60})(?<!\d|अत|पुन|प्राय|\wत|\wश)[:：](?!//)")
# A model may answer a question in place of translating it. A tag such as ", right?" is often rightly dropped.
_QUESTION = regex.compile(r"^[^,.]+[?؟？]$")
_QUESTION_MARK = regex.compile("[?؟？;՞፧꫱]")
_WIDE = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]")


def bare_translation(answer: str, source: str, language: str) -> str:
    """Take off a model's reasoning and any quotation marks of its own. Other additions spoil the answer."""
    text = _unwrapped(_THOUGHTS.sub("", answer).strip(), source)
    if not text or text.startswith("<think>"):
        raise BadAnswerError("the model's answer is empty")
    if sign := _sign_of_chatter(text, source, language):
        raise BadAnswerError(f"not a bare translation ({sign}): {' '.join(text.split())[:SHOWN_CHARACTERS]}")
    return text


def _unwrapped(text: str, source: str) -> str:
    if source[:1] in _QUOTES and source[-1:] in _QUOTES:
        return text
    for opener, closer in _WRAPPERS:
        inner = text[len(opener) : -len(closer)]
        if text.startswith(opener) and text.endswith(closer) and opener not in inner:
            return str(regex.sub(r"^[a-z]*\n", "", inner)).strip()
    return text


def _sign_of_chatter(text: str, source: str, code: str) -> str | None:
    language = get_language(code)
    if len(text.splitlines()) > max(1, len(source.splitlines())):
        return "more lines than the source"
    if _ASSISTANT.search(text) and not _ASSISTANT.search(source):
        return "a refusal or a remark"
    if _TRANSLATE.search(text) and not _TRANSLATE.search(source) and not _is_about_language(source):
        return "it speaks of translating"
    if (found := _LABEL.match(text)) and not regex.search("[:：]", source) and _is_label(found["label"], code):
        return "a label"
    if language.script != LATIN and _speaks_english(text, source):
        return f"words that are neither {language.name} nor the source's"
    # An answer that only repeats its source may be a name. It is judged later, as any translator's is.
    if _words(text) - _words(source) and not regex.search(f"[{language.script.pattern}]", text):
        return f"not in the script of {language.name}"
    if language.script.spaced and _QUESTION.search(source) and not _QUESTION_MARK.search(text):
        return "a question became a statement"
    if _length(text) > MOST_GROWTH * _length(source) + SPARE_CHARACTERS:
        return "far longer than the source"
    if len(source) > SPARE_CHARACTERS and source in text and text != source:
        return "it repeats the source"
    return None


def _is_about_language(source: str) -> bool:
    return bool(regex.search(r"(?i)interpret|render|\bmean|अर्थ|मतलब", source))


def _is_label(words: str, code: str) -> bool:
    """Reported speech and lists take a colon too, so a label is one word, or names the language, or is a greeting."""
    language = get_language(code)
    names = (language.name, language.native_name, *language.other_names)
    named = any(name.casefold() in words.casefold() for name in names)
    return named or (language.spaced and len(words.split()) == 1) or "!" in words or words.lower().startswith("here")


def _speaks_english(text: str, source: str) -> bool:
    """For an answer that should be in another script: several new Latin words, or one that opens it as "Sure!" does."""
    new = _words(text, _LATIN_WORD) - _words(source, _LATIN_WORD)
    opening = regex.match(r"(\p{Latin}+)[!,.]", text)
    return len(new) > MOST_NEW_LATIN_WORDS or bool(opening and opening[1].casefold() in new)


def _words(text: str, pattern: regex.Pattern[str] = _WORD) -> set[str]:
    """Capitals are names and abbreviations, which translators do keep in Latin letters."""
    return {word.casefold() for word in pattern.findall(text) if not word.isupper()}


def _length(text: str) -> int:
    """A Chinese character says about as much as three letters."""
    return len(text) + 2 * len(_WIDE.findall(text))
