"""The demo around a scripted translator, for output and timing that a real model does not give on demand."""

from pipelines.demo.service import TranslationService
from schemas.translation import TranslateSettings
from tests.fakes.google_translate import respell
from transforms import storage
from transforms.text.terms import Glossary
from transforms.translate.interface import Translator

SRT = "1\n00:00:01,000 --> 00:00:02,500\nThe water\n\n2\n00:00:02,500 --> 00:00:04,000\nis cold.\n"


class Scripted(Translator):
    name = "<b>x</b>"

    def __init__(self, script=respell):
        self.script, self.asked = script, []

    def fingerprint(self):
        return "scripted"

    def translate(self, sentences, source, target):
        self.asked += sentences
        return [None if "Poison" in text else self.script(text, source, target) for text in sentences]


def service(translator, glossary=(), **settings):
    directions = [("en", "hi"), ("hi", "en"), ("en", "ur"), ("ur", "en")]
    settings = TranslateSettings(**settings)
    return TranslationService(translator, directions, settings, Glossary(glossary), storage.default_cache())
