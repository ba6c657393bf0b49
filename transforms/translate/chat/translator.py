"""A chat model as a translator."""

from collections.abc import Mapping

from schemas.translation import TranslateSettings
from transforms.translate.chat.chatter import bare_translation
from transforms.translate.chat.model import PROBE, ChatModel, whole_text
from transforms.translate.chat.prompt import preset_for, read_template
from transforms.translate.interface import LanguagePair, Surroundings

# A title or a sentence of context is cut to this, so that a sentence's price does not depend on its neighbours.
LONGEST_CONTEXT = 400


class ChatTranslator(ChatModel):
    def __init__(self, model: str, settings: TranslateSettings) -> None:
        super().__init__(model, settings.endpoint, settings)
        self._template = read_template(settings.prompt or preset_for(model))
        self.reads_context = self._template.mentions("title", "before")
        # A mistake in a template shows now, and not in the middle of a run.
        self.request(PROBE, ("en", "hi"), Surroundings(PROBE, (PROBE,)), {PROBE: PROBE})

    def supports(self, source: str, target: str) -> bool:
        return self._template.serves(source, target)

    def request(self, text: str, pair: LanguagePair, surroundings: Surroundings, terms: Mapping[str, str]) -> str:
        title = surroundings.title[:LONGEST_CONTEXT]
        before = [sentence[-LONGEST_CONTEXT:] for sentence in surroundings.before]
        return self.limited(self._template.render(pair, text=text, title=title, before=before, terms=dict(terms)), text)

    def probe(self, pair: LanguagePair) -> str:
        return self.request(PROBE, pair, Surroundings(), {})

    def read_answer(self, answer: str, text: str, pair: LanguagePair) -> str:
        return bare_translation(whole_text(answer), text, pair[1])
