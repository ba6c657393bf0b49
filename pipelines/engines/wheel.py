"""This package as a wheel for workers to install. It is made of the running code, so it needs no checkout."""

import base64
import hashlib
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import metadata

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from pipelines.engines.placement import paths
from pipelines.job import Job
from pipelines.packages import PACKAGES, ROOT
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl

NAME = "edu-corpus"
_OF_AN_EXTRA = re.compile(r"(?P<name>[^;]+); *(?:(?P<platform>.+) and )?extra == ['\"](?P<extra>[\w-]+)['\"]")


def extras_for(job: Job, encoder_is_staged: bool = False) -> set[str]:
    """Those that workers need. A model reaches them converted, so `inference` spares them PyTorch's gigabytes."""
    extras = {storage.EXTRAS.get(path.partition("://")[0]) for _, path in paths(job)}
    if any(needs_crawl(listed.source.input) for listed in job.inputs):
        extras.add("crawl")
    settings = job.settings
    if settings.translator:
        from transforms.translate.needs import translator_extra

        extra = translator_extra(settings.translator)
        extras.add("inference" if extra == "translate" else extra)
    for url in settings.postedit:
        # A dry run reads no bucket.
        extras |= {"inference", "chat"} if job.dry_run else editor_extras(url, job.cache)
    if settings.adequacy.model:
        extras.add("inference" if encoder_is_staged else "labse")
    return set(filter(None, extras))


def editor_extras(url: str, cache: str) -> set[str]:
    from transforms.postedit.editor import Editor

    record = Editor(url, cache=cache).record
    return {extra for extra, needed in (("inference", record.has_network), ("chat", record.chat_model)) if needed}


def requirements_of(extras: Collection[str]) -> Iterator[Requirement]:
    """Of these extras; the empty name is the base. A marker for the platform stays, for the installer to judge."""
    for line in _distribution().requires or ():
        found = _OF_AN_EXTRA.fullmatch(line)
        if (found["extra"] if found else "") not in extras:
            continue
        requirement = Requirement(found["name"] if found else line)
        if found and found["platform"]:
            requirement.marker = Marker(found["platform"])
        yield from requirements_of(requirement.extras) if requirement.name == NAME else [requirement]


def pinned_requirements(extras: Collection[str]) -> list[str]:
    """Workers get the versions that are installed here, since another release may judge a row differently."""
    pinned = set()
    for requirement in requirements_of({"", *extras}):
        # A Mac has xgboost where Linux has xgboost-cpu.
        for name in (requirement.name.removesuffix("-cpu"), requirement.name):
            with suppress(metadata.PackageNotFoundError):
                requirement.specifier = SpecifierSet(f"=={Version(metadata.version(name)).public}")
        pinned.add(str(requirement))
    return sorted(pinned)


def write_wheel(folder: str, requirements: list[str]) -> str:
    version = _distribution().version
    stem = f"{NAME.replace('-', '_')}-{version}"
    headers = ["Metadata-Version: 2.1", f"Name: {NAME}", f"Version: {version}"]
    files = dict(_package_files()) | {
        f"{stem}.dist-info/METADATA": _lines(*headers, *(f"Requires-Dist: {line}" for line in requirements)),
        f"{stem}.dist-info/WHEEL": _lines(
            "Wheel-Version: 1.0", f"Generator: {NAME}", "Root-Is-Purelib: true", "Tag: py3-none-any"
        ),
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = _lines(*(f"{name},{_digest(data)},{len(data)}" for name, data in files.items()), f"{record},,")
    path = f"{folder}/{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return path


def _distribution() -> metadata.Distribution:
    try:
        return metadata.distribution(NAME)
    except metadata.PackageNotFoundError:
        raise UserError(
            f"{NAME} must be installed to be sent to workers. In its checkout, run: pip install ."
        ) from None


def _package_files() -> Iterator[tuple[str, bytes]]:
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*")):
        name = path.relative_to(ROOT)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            yield name.as_posix(), path.read_bytes()


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
