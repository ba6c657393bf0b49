"""A chat model that rewrites a translation, after the nearest corrections that people made."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import polars as pl

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.postedit.examples import Corrections
from transforms.postedit.tokens import tidy
from transforms.text.terms import Glossary, find_terms
from transforms.translate.chat.chatter import bare_translation
from transforms.translate.chat.model import PREFIX, PROBE, ChatModel, whole_text
from transforms.translate.chat.prompt import PromptTemplate
from transforms.translate.interface import BadAnswerError, LanguagePair
from transforms.translate.sending import Allowance, Sender
from transforms.translate.sentences import Workload
from transforms.translate.store import StoreEntry, TranslationStore, sentence_key

# Each row is compared with thousands of examples. This bounds the memory.
ROWS_AT_ONCE = 1000


class ChatRewriter(ChatModel):
    def __init__(
        self,
        spec: str,
        template: PromptTemplate,
        triples: pl.DataFrame,
        pair: LanguagePair,
        glossary: Glossary,
        settings: TranslateSettings,
        cache: str,
    ) -> None:
        super().__init__(spec.removeprefix(PREFIX), settings.postedit_endpoint or settings.endpoint, settings)
        self._template, self._pair, self._glossary = template, pair, glossary
        self._corrections = Corrections(triples)
        self._store = TranslationStore(cache, f"post-editing by {self.fingerprint()}", *pair)

    def cost(self, rows: pl.DataFrame) -> Workload:
        entries, sender = self._entries(rows)
        sizes = [size for entry, size in self._sizes(entries, rows).items() if entry not in sender.answers]
        return Workload(len(sizes), sum(sizes))

    def rewrite(self, rows: pl.DataFrame, allowance: Allowance) -> pl.Series:
        """A row stays as it is if the answer is cut off, a refusal or wrapped in chatter."""
        entries, sender = self._entries(rows)
        sender.send(dict(sorted(self._sizes(entries, rows).items())), allowance)
        if any(entry not in sender.answers for entry in entries):
            raise UserError(f"{self.name} spent translate.budget. What was answered is kept; run the command again")
        texts = []
        for entry, source, machine in zip(entries, rows["source"], rows["machine"], strict=True):
            texts.append(machine)
            if answer := sender.answers[entry]:
                with suppress(BadAnswerError):
                    texts[-1] = bare_translation(whole_text(answer), f"{source} {machine}", self._pair[1])
        return tidy(pl.Series(texts, dtype=pl.String))

    def probe(self, pair: LanguagePair) -> str:
        return self._request(PROBE, PROBE, [])

    def _entries(self, rows: pl.DataFrame) -> tuple[list[StoreEntry], Sender]:
        entries = [
            (sentence_key(machine), self._request(source, machine, examples))
            for some in rows.iter_slices(ROWS_AT_ONCE)
            for source, machine, examples in zip(
                some["source"], some["machine"], self._corrections.nearest(some), strict=True
            )
        ]
        return entries, Sender(self, self._pair, self._store, (key for key, _ in entries))

    def _sizes(self, entries: list[StoreEntry], rows: pl.DataFrame) -> dict[StoreEntry, int]:
        return {entry: self.size(entry[1], text) for entry, text in zip(entries, rows["machine"], strict=True)}

    def _request(self, source: str, machine: str, examples: Sequence[Mapping[str, str]]) -> str:
        found = find_terms(source, *self._pair, self._glossary)
        terms = {source[term.start : term.end]: term.expected for term in found}
        body = self._template.render(self._pair, text=machine, original=source, examples=examples, terms=terms)
        return self.limited(body, machine)
