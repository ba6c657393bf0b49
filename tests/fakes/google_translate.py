"""Cloud Translation's REST protocol on loopback. It "translates" by respelling each word in the target's script."""

import json
import re

from tests.fakes.server import NOT_FOUND, FakeServer, Reply

LETTERS = {
    "en": "abcdefghijklmnopqrstuvwxyz",
    "hi": "अबचदएफगहइजकलमनओपखरसतउभवशयझ",
    "bn": "অবচদএফগহইজকলমনওপখরসতউভধশযঝ",
}
# Enough of each language's commonest words for it to be identified.
WORDS = [
    dict(zip(LETTERS, words.split(), strict=True))
    for words in (
        "the यह এটি", "is है হল", "and और এবং", "of इस এর", "to से থেকে", "a कुछ একটি", "we मैं আমরা", "you आप আপনি",
        "in में মধ্যে", "that कि তার", "for लिए জন্য", "this उस তখন", "it वह তাদের", "so लेकिन তবে", "are हैं হবে",
    )
]  # fmt: skip


def respell(text, source, target):
    table = str.maketrans(LETTERS[source], LETTERS[target])
    common = {words[source]: words[target] for words in WORDS}
    word = re.compile("[A-Za-z\u0900-\u0963\u0980-\u09e3]+")
    return word.sub(lambda found: common.get(found[0].lower()) or found[0].lower().translate(table), text)


def refusal(status, message="Refused."):
    return Reply({"error": {"code": status, "message": message}}, status)


class FakeGoogle(FakeServer):
    def __init__(self):
        super().__init__()
        # What was translated, and so would be charged, as (source, target, text).
        self.charged = []
        self.translate = respell

    @property
    def characters(self):
        return sum(len(text) for _, _, text in self.charged)

    def answer(self, request):
        body = json.loads(request.body)
        contents, source, target = body["contents"], body["sourceLanguageCode"], body["targetLanguageCode"]
        if body.get("mimeType") != "text/plain" or not request.path.endswith("/locations/global:translateText"):
            return NOT_FOUND
        if len(contents) > 1024 or sum(map(len, contents)) > 30_000 or not all(contents):
            return refusal(400, "Text is too long, or empty.")
        self.charged += [(source, target, text) for text in contents]
        return Reply({"translations": [{"translatedText": self.translate(text, source, target)} for text in contents]})
