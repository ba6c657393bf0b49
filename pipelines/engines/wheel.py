"""This package as a wheel for workers to install. It is made of the running code, so it needs no checkout."""

import base64
import hashlib
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from pipelines.engines.placement import paths
from pipelines.job import Job
from pipelines.packages import PACKAGES, ROOT
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl
from transforms.postedit.editor import Editor
from transforms.translate import google

NAME = "edu-corpus"


def extras_for(job: Job) -> set[str]:
    extras = {storage.EXTRAS.get(path.partition("://")[0], "") for _, path in paths(job)}
    if any(needs_crawl(listed.source.input) for listed in job.inputs):
        extras.add("crawl")
    settings = job.settings
    if settings.translator:
        extras.add("google" if settings.translator.startswith(google.PREFIX) else "translate")
    # A dry run reads no bucket. A gated editor is spared PyTorch and its gigabytes.
    if any(job.dry_run or Editor(url, cache=job.cache).record.objective != "gated" for url in settings.postedit):
        extras.add("translate")
    if settings.adequacy.model:
        extras.add("labse")
    return extras - {""}


def pinned_requirements(extras: Collection[str]) -> list[str]:
    """Workers get the versions that are installed here, since another release may judge a row differently."""
    requirements: set[str] = set()
    for requirement in map(Requirement, _distribution().requires or ()):
        marker, requirement.marker = requirement.marker, None
        if marker and not any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            continue
        if requirement.name == NAME:
            requirements.update(pinned_requirements(requirement.extras))
            continue
        with suppress(metadata.PackageNotFoundError):
            requirement.specifier = SpecifierSet(f"=={Version(metadata.version(requirement.name)).public}")
        requirements.add(str(requirement))
    return sorted(requirements)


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
