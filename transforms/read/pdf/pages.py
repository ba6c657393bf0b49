"""Get the lines of a PDF's pages, from its text layer or else from their pictures. Refuse what is no transcript."""

import re
from collections.abc import Callable
from functools import cache
from statistics import median
from typing import Any, NamedTuple

from schemas import limits
from schemas.errors import UnreadableError
from schemas.languages import ALL_SENTENCE_MARKS, LATIN, get_language
from transforms.read.pdf.losses import omissions, refuse_losses
from transforms.read.pdf.print_lines import LINE_OF_TEXT, line_pieces
from transforms.read.pdf.recognition import RecognisedPage
from transforms.read.pdf.scans import recognised_pages
from transforms.read.pdf.tesseract import ENGLISH, installed_models, model_for
from transforms.read.pdf.text_layer import Layer, read_layers
from transforms.read.prose import HOLE
from transforms.read.reader import Omission, RawFile

# Running text fills its lines, and ends a sentence every twenty words or so. Slides do neither.
PROSE_WORDS_PER_LINE = 9
PROSE_WORDS_PER_SENTENCE = 45
# The pages that are tried until one can be read, by how far through the file they lie. Covers are no guide.
TRIAL_PLACES = (0.5, 0.25, 0.75, 1, 0)

_SENTENCE_END = re.compile(rf"[^\d\s.] ?[{re.escape(ALL_SENTENCE_MARKS)}](?!\S)|[。！？]")


class Page(NamedTuple):
    # Those that have text, in the order they were written.
    lines: list[str]
    recognised: bool = False


def pdf_pages(file: RawFile) -> tuple[list[Page], list[Omission]]:
    """Also name the pages that show text and gave none."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file.data) as document:
            sizes = [document.get_page_size(index) for index in range(len(document))]
            landscape = 2 * sum(width > height for width, height in sizes) > len(sizes)
            may_be_legacy = any(get_language(code).script != LATIN for code in file.languages)
            layers = read_layers(document, file.data, may_be_legacy)
            if landscape and sum(not layer.is_blank for layer in layers) > len(layers) / 2:
                _refuse_slides([layer.lines for layer in layers], landscape)
            pages, left_out = _with_recognised(layers, document, file, landscape)
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("locked with a password" if "password" in str(error) else "damaged PDF") from None
    if all(layer.is_blank for layer in layers) and not any(page.recognised for page in pages):
        raise UnreadableError("no text layer")
    _refuse_slides([page.lines for page in pages], landscape)
    return pages, left_out


def _with_recognised(
    layers: list[Layer], document: Any, file: RawFile, landscape: bool
) -> tuple[list[Page], list[Omission]]:
    flawed = {number: layer for number, layer in enumerate(layers) if layer.flaw}
    wanted = _models(list(flawed.values()), file.languages) if flawed else []
    models = [model for model in wanted if file.reading.ocr and model in installed_models()]

    @cache
    def shows_text(number: int) -> bool:
        return layers[number].flaw != "scanned" or line_pieces(document[number]) >= LINE_OF_TEXT

    found = _recognise(flawed, shows_text, document, models, file.cache, landscape) if models else {}
    pages, lost = [], {}
    for number, layer in enumerate(layers):
        lines = found[number].lines if number in found else []
        if not layer.flaw or (layer.flaw == "legacy" and lines and _is_latin(lines)):
            pages.append(Page(layer.lines, layer.recognised))
        elif set(lines) - {HOLE}:
            pages.append(Page(lines, recognised=True))
        else:
            pages.append(Page([HOLE] if layer.flaw == "damaged" or lines else layer.lines))
            lost[number] = layer.flaw
    refuse_losses(list(lost.values()), len(pages), any(page.recognised for page in pages), wanted, file)
    return pages, omissions({number: flaw for number, flaw in lost.items() if shows_text(number)}, wanted, file)


def _recognise(
    flawed: dict[int, Layer],
    shows_text: Callable[[int], bool],
    document: Any,
    models: list[str],
    cache: str | None,
    landscape: bool,
) -> dict[int, RecognisedPage]:
    """A few pages first show which model reads the file, and whether it is worth reading."""
    if len(flawed) > limits.OCR_PAGES:
        raise UnreadableError(f"has {len(flawed):,} pages to recognise, over the limit of {limits.OCR_PAGES:,}")
    numbers = list(flawed)
    printed = {number for number, layer in flawed.items() if layer.flaw != "scanned" and not layer.recognised}
    found = {}
    for at in (int(place * (len(numbers) - 1)) for place in TRIAL_PLACES):
        # A figure says nothing about the other pages.
        number = next(filter(shows_text, numbers[at:]), numbers[at])
        if number in found:
            continue
        (trial,) = recognised_pages(document, [number], printed, models, cache)
        found[number] = trial
        if trial.lines:
            break
    else:
        return found
    if landscape:
        _refuse_slides([trial.lines], landscape)
    rest = [number for number in numbers if number not in found]
    # Other pages are in the same language, or else one of the two is English.
    likely = list(dict.fromkeys([trial.model, *(model for model in models if ENGLISH in (model, trial.model))]))
    return found | dict(zip(rest, recognised_pages(document, rest, printed, likely, cache), strict=True))


def _models(flawed: list[Layer], languages: tuple[str, ...]) -> list[str]:
    """Those of the file's languages, the likeliest first. Even a damaged layer shows the script."""
    text = "".join(line for layer in flawed[:50] for line in layer.lines)

    def letters(language: str) -> int:
        script = get_language(language).script
        return 0 if script == LATIN else sum(ord(letter) in script.letters[0] for letter in text[:5000])

    in_layer = [language for language in languages if letters(language)]
    beyond_latin = [language for language in languages if get_language(language).script != LATIN]
    if all(layer.flaw == "legacy" for layer in flawed):
        in_layer = beyond_latin
    return list(dict.fromkeys(map(model_for, sorted(in_layer, key=letters, reverse=True) or languages)))


def _is_latin(lines: list[str]) -> bool:
    """Then the text layer was right after all, and holds code or formulas."""
    text = "".join(lines)
    return sum(letter.isalpha() and not letter.isascii() for letter in text) < len(text) / 20


def _refuse_slides(pages: list[list[str]], landscape: bool) -> None:
    lengths = [line.count(" ") + 1 for page in pages for line in page] or [0]
    sentences = sum(len(_SENTENCE_END.findall("\n".join(page))) for page in pages)
    if median(lengths) < PROSE_WORDS_PER_LINE and (landscape or sum(lengths) > PROSE_WORDS_PER_SENTENCE * sentences):
        raise UnreadableError("slides, not a transcript" if landscape else "slides or notes, not a transcript")
