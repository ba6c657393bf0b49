"""`--postedit`: rewrite the `machine` cells of each model's language, and keep their text from before."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from pipelines.core.records import Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.filters.loop import LoopFilter
from transforms.postedit.cells import editable_cells, with_edits
from transforms.postedit.editor import Editor
from transforms.text.normalise import normalise
from transforms.translate.price import approve
from transforms.translate.sending import Allowance
from transforms.translate.sentences import Workload


class EditingCost(Record):
    """What a chat model would be sent for one part."""

    url: str
    sentences: int
    tokens: int


class EditingBudget(Record):
    url: str
    # What a part may spend for each token that it is expected to.
    share: float


@dataclass(frozen=True)
class EditorSetup:
    url: str
    # Tells a model from an earlier one in the same folder.
    version: str
    loop: LoopFilter

    def editor(self, work: Work) -> Editor:
        return _editor(self.url, self.version, work.settings.translate, work.place.cache)


def postedit_steps(job: Job) -> list[Step]:
    """The models are opened here, so that a wrong one stops the build before anything is translated."""
    steps: list[Step] = []
    urls: dict[str, str] = {}
    loop = next((found for found in job.filters if isinstance(found, LoopFilter)), LoopFilter())
    for number, url in enumerate(map(storage.absolute, job.settings.postedit), 1):
        if job.dry_run and not storage.is_local(url):
            # A dry run may have no account to read the bucket with.
            steps += _steps(str(number), EditorSetup(url, "", loop))
            continue
        editor = Editor(url, job.settings.translate, job.cache)
        language, source = editor.record.language, editor.record.source_language
        if language not in job.languages:
            raise UserError(f"{url} edits {language}, which is not among --languages")
        if source and source not in job.languages:
            raise UserError(f"{url} reads the source in {source}, which is not among --languages")
        if language in urls:
            raise UserError(f"{urls[language]} and {url} both edit {language}: give one model for a language")
        urls[language] = url
        if editor.record.idle:
            print(f"{url} did not beat doing nothing when it was trained, so it edits nothing.", file=sys.stderr)
            continue
        setup = EditorSetup(url, editor.fingerprint(), loop)
        steps += _steps(language, setup, priced=editor.budget is not None, wants_gpu=editor.record.has_network)
    return steps


def _steps(label: str, setup: EditorSetup, priced: bool = False, wants_gpu: bool = False) -> list[Step]:
    settings = ("translate",)
    # What the store holds changes between runs, so no price is reused.
    pricing = [
        Map(
            f"Price post-editing {label}",
            partial(price_part, setup),
            takes=Part,
            gives=(EditingCost,),
            settings=settings,
            cached=False,
        ),
        Gather(
            f"Check the price of post-editing {label}",
            partial(check_price, setup),
            reads=(EditingCost,),
            gives=(EditingBudget,),
            settings=settings,
            cached=False,
        ),
    ]
    edit = Map(
        f"Post-edit {label}",
        partial(edit_part, setup, priced),
        takes=Part,
        reads=(EditingBudget,) if priced else (),
        gives=(Part,),
        settings=settings,
        wants_gpu=wants_gpu,
    )
    return [*pricing, edit] if priced else [edit]


def price_part(setup: EditorSetup, work: Work, part: Part) -> Iterator[Record]:
    editor = setup.editor(work)
    cells = editable_cells(work.get_part(part), editor.record, work.languages[0], setup.loop)
    sentences, tokens = editor.cost(cells["source"], cells["machine"])
    yield EditingCost(url=setup.url, sentences=sentences, tokens=tokens)


def check_price(setup: EditorSetup, work: Work) -> Iterator[Record]:
    total = Workload.total(
        Workload(cost.sentences, cost.tokens) for cost in work.all(EditingCost) if cost.url == setup.url
    )
    chat = setup.editor(work).chat
    assert chat
    allowance = approve(chat, total, work.settings.translate.budget)
    yield EditingBudget(url=setup.url, share=allowance.left / max(total.size, 1))


def edit_part(setup: EditorSetup, priced: bool, work: Work, part: Part) -> Iterator[Record]:
    editor, rows, allowance = setup.editor(work), work.get_part(part), None
    cells = editable_cells(rows, editor.record, work.languages[0], setup.loop)
    if priced:
        [share] = (budget.share for budget in work.all(EditingBudget) if budget.url == setup.url)
        allowance = Allowance(share * editor.cost(cells["source"], cells["machine"]).size)
    texts = normalise(editor.edit(cells["source"], cells["machine"], allowance))
    yield work.put_part(with_edits(rows, editor.record.language, cells["place"], texts), part.order)


@lru_cache(maxsize=4)
def _editor(url: str, version: str, settings: TranslateSettings, cache: str) -> Editor:
    """Loaded once in a process."""
    return Editor(url, settings, cache)
