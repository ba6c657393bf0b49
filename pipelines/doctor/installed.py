"""The extras and programs of this machine. Nothing here contacts another."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata

from packaging.requirements import Requirement

from pipelines.doctor.findings import Finding, judged
from pipelines.engines.wheel import NAME, requirements_of
from schemas.crawl import API_KEY_VARIABLE, PROXY_VARIABLE
from schemas.errors import UserError
from transforms import storage
from transforms.read.pdf.tesseract import ENGLISH, how_to_install, installed_models, model_for

OLDEST_JAVA = 17
TOKENS = ("HF_TOKEN", "OPENAI_API_KEY", PROXY_VARIABLE, API_KEY_VARIABLE)
_NOT_FOR_USERS = ("all", "dev")


def inventory() -> Iterator[tuple[str, str]]:
    """Each thing, and its state. No build is known, so nothing counts as lacking."""
    yield NAME, f"{metadata.version(NAME)}, on Python {platform.python_version()}"
    yield "base install", extra_fault("") or "installed"
    for extra in metadata.metadata(NAME).get_all("Provides-Extra") or ():
        if extra not in _NOT_FOR_USERS:
            yield f"extra {extra}", extra_fault(extra) or "installed"
    try:
        yield "Tesseract", ", ".join(sorted(installed_models())) or "not installed; it reads scanned PDFs"
    except UserError as error:
        yield "Tesseract", str(error)
    yield "Java", str(java_version() or "not installed; Spark needs it")
    yield "cache", storage.default_cache()
    for variable in TOKENS:
        yield variable, "set" if os.environ.get(variable) else "not set"


def extra_finding(extra: str) -> Finding:
    return judged(f"the extra {extra}" if extra else "the base install", extra_fault(extra))


def extra_fault(extra: str) -> str | None:
    unmet = list(dict.fromkeys(_unmet(requirements_of([extra]))))
    target = f"'.[{extra}]'" if extra else "."
    return f"needs {', '.join(unmet)}. In the checkout, run: pip install {target}" if unmet else None


def _unmet(requirements: Iterable[Requirement]) -> Iterator[str]:
    for requirement in requirements:
        if requirement.marker and not requirement.marker.evaluate():
            continue
        try:
            found = metadata.distribution(requirement.name)
        except metadata.PackageNotFoundError:
            yield requirement.name
            continue
        if not requirement.specifier.contains(found.version, prereleases=True):
            yield f"{requirement.name}{requirement.specifier} in place of {found.version}"
        elif not all(map(_is_installed, _behind_extras(found, requirement.extras))):
            yield f"{requirement.name}[{','.join(sorted(requirement.extras))}]"


def _behind_extras(distribution: metadata.Distribution, extras: set[str]) -> Iterator[str]:
    for extra in extras:
        for requirement in map(Requirement, distribution.requires or ()):
            if requirement.marker and requirement.marker.evaluate({"extra": extra}):
                yield requirement.name


def _is_installed(name: str) -> bool:
    return any(metadata.distributions(name=name))


def java_version() -> int | None:
    """Of the program that Spark would start."""
    home = os.environ.get("JAVA_HOME")
    if not (program := shutil.which(f"{home}/bin/java" if home else "java")):
        return None
    said = subprocess.run([program, "-version"], capture_output=True, text=True, check=False).stderr
    # Java 8 calls itself 1.8.
    found = re.search(r'version "(?:1\.)?(\d+)', said)
    return int(found[1]) if found else None


def java_finding() -> Finding:
    version = java_version()
    found = f"this is Java {version}" if version else "there is none on PATH or in JAVA_HOME"
    return judged(f"Java {OLDEST_JAVA} or later", None if version and version >= OLDEST_JAVA else found)


def tesseract_finding(languages: Sequence[str]) -> Finding:
    """A warning at worst, since most PDFs have a good text layer."""
    what = f"Tesseract for {', '.join(languages)}"
    try:
        models = dict.fromkeys([*map(model_for, languages), ENGLISH])
        missing = [model for model in models if model not in installed_models()]
    except UserError as error:
        return Finding("warning", what, str(error))
    return judged(what, f"if a PDF is scanned or damaged, {how_to_install(missing)}" if missing else None, "warning")
