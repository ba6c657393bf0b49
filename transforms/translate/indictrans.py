"""IndicTrans2, from its makers' CTranslate2 exports. It reads and writes every Indic language in Devanagari."""

import json
import re
import shutil
import tarfile
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, cast

import polars as pl

from schemas.errors import UserError, needs_extra
from schemas.languages import LANGUAGES
from schemas.translation import TranslateSettings
from transforms.translate.folders import content_hash, kept_folder
from transforms.translate.local import LocalTranslator, join_pieces
from transforms.translate.model_text import from_model_script

SHORT_NAME = "indictrans2"
REPOSITORY = "ai4bharat/BPCC"
# By whether the source and the target are English. No distilled export between two Indic languages is known.
ARCHIVES = {(True, False): "additional/en-indic-dist.tar.gz", (False, True): "additional/indic-en-dist.tar.gz"}
EXPORT = "ct2_int8_model"
PIECE_MODEL = "model.SRC"

_DEVANAGARI = re.compile("[\u0900-\u097f]")


def find_export(folder: Path) -> tuple[Path, Path] | None:
    """Return the weights' folder and the SentencePiece model of an export, or of a whole unpacked archive."""
    weights = next((path for path in (folder, folder / EXPORT) if (path / "model.bin").is_file()), None)
    if weights is None:
        return None
    places = (weights / "vocab" / PIECE_MODEL, weights.parent / "fairseq_model" / "vocab" / PIECE_MODEL)
    return next(((weights, place) for place in places if place.is_file()), None)


class IndicTrans2(LocalTranslator):
    """Without a folder it fetches the distilled models, and goes through English between two Indic languages."""

    # The limits and the placeholder of the makers' own engine.
    max_source_pieces = 160
    max_output_pieces = 250
    placeholders = ("", "<ID{}>", "[{}]")

    def __init__(self, name: str, folder: Path | None, settings: TranslateSettings, cache: str | None = None) -> None:
        super().__init__(name, settings)
        self._export = find_export(folder) if folder else None
        self._cache = cache

    def fingerprint(self) -> str:
        return f"{content_hash(self._export[0]) if self._export else SHORT_NAME} beam={self.settings.beam}"

    def supports(self, source: str, target: str) -> bool:
        if not {source, target} <= LANGUAGES.keys():
            return False
        # An export asked for another direction answers in the wrong language, with no error.
        return not self._export or _english_sides(self._export[0]) == (source == "en", target == "en")

    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        if self._export or "en" in (source, target):
            return super().translate(sentences, source, target, sample)
        english = super().translate(sentences, source, "en")
        return super().translate([text or "" for text in english], "en", target, sample)

    def model_folder(self, source: str, target: str) -> Path:
        return self._files(source, target)[0]

    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        import sentencepiece

        pieces = sentencepiece.SentencePieceProcessor(model_file=str(self._files(source, target)[1]))
        tags = [LANGUAGES[source].flores_code, LANGUAGES[target].flores_code]
        return [tags + row for row in pieces.encode([prepare(text, source) for text in sentences], out_type=str)]

    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        texts = pl.Series([join_pieces(pieces) for pieces in hypotheses], dtype=pl.String)
        return [_detokenise(text, target) for text in from_model_script(texts, target, one_script=True)]

    def _files(self, source: str, target: str) -> tuple[Path, Path]:
        if self._export:
            return self._export
        archive = ARCHIVES[source == "en", target == "en"]
        folder = kept_folder(self._cache, f"{REPOSITORY}/{archive}", partial(_download, archive))
        return folder, folder / PIECE_MODEL


def prepare(text: str, language: str) -> str:
    """Write a sentence as the training text was written: plain punctuation and digits, tokenised, in Devanagari."""
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize
    from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

    punctuation, tokenizer, _ = _moses()
    text = punctuation.normalize(re.sub(r"\d", lambda digit: str(int(digit[0])), text))
    if (code := LANGUAGES[language].indicnlp_code) is None:
        return " ".join(tokenizer.tokenize(text, escape=False))
    tokens = " ".join(trivial_tokenize(_normaliser(code).normalize(text), code))
    return str(UnicodeIndicTransliterator.transliterate(tokens, code, "hi")).replace(" ् ", "्")


def _detokenise(text: str, language: str) -> str:
    from indicnlp.tokenize.indic_detokenize import trivial_detokenize

    if (code := LANGUAGES[language].indicnlp_code) is None:
        return str(_moses()[2].detokenize(text.split(), unescape=False))
    return str(trivial_detokenize(text, code))


@cache
def _moses() -> tuple[Any, Any, Any]:
    from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

    return MosesPunctNormalizer("en"), MosesTokenizer("en"), MosesDetokenizer("en")


@cache
def _normaliser(code: str) -> Any:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory

    return IndicNormalizerFactory().get_normalizer(code)


def _english_sides(folder: Path) -> tuple[bool, bool]:
    """An export does not state its direction, but an Indic side's vocabulary is largely Devanagari."""

    def is_english(side: str) -> bool:
        path = next(chain(folder.glob(f"{side}_vocabulary.*"), folder.glob("shared_vocabulary.*")), None)
        if path is None:
            raise UserError(f"{folder} has no {side} vocabulary")
        text = path.read_text(encoding="utf-8")
        pieces = json.loads(text) if path.suffix == ".json" else text.split("\n")
        return sum(bool(_DEVANAGARI.search(piece)) for piece in pieces) < len(pieces) / 4

    return is_english("source"), is_english("target")


def _download(archive: str, folder: Path) -> None:
    with needs_extra("translate"):
        from huggingface_hub import hf_hub_download
    try:
        path = hf_hub_download(REPOSITORY, archive, repo_type="dataset")
    except OSError as error:
        raise UserError(
            f"cannot download IndicTrans2 ({str(error).splitlines()[0]}). Accept the terms at "
            f"https://huggingface.co/datasets/{REPOSITORY} and set HF_TOKEN, or give an unpacked export's folder"
        ) from None
    unpack(Path(path), folder)


def unpack(archive: Path, folder: Path) -> None:
    """Take the int8 export and the SentencePiece model, a tenth of the archive."""
    folder.mkdir()
    with tarfile.open(archive, "r|*") as members:
        for member in members:
            path = PurePosixPath(member.name)
            if member.isfile() and (path.parent.name == EXPORT or path.name == PIECE_MODEL):
                with (folder / path.name).open("wb") as file:
                    shutil.copyfileobj(cast("BinaryIO", members.extractfile(member)), file)
    if not all((folder / name).exists() for name in ("model.bin", PIECE_MODEL)):
        raise UserError(f"{archive} holds no {EXPORT} folder with a {PIECE_MODEL}")
