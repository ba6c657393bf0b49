"""EPUB books: the pages of the spine, in reading order."""

import zipfile
from posixpath import dirname, join, normpath
from urllib.parse import unquote

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.files import decode
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.written.package import opened_package, parse_xml
from transforms.read.written.web_page import html_blocks

_ENCRYPTION = "META-INF/encryption.xml"


class EpubReader(Reader):
    suffixes = ("epub",)
    max_bytes = limits.WHOLE_FILE_BYTES

    def read(self, file: RawFile) -> list[Block]:
        blocks: list[Block] = []
        rows = 0
        with opened_package(file) as archive:
            for path in _pages(archive):
                page = html_blocks(decode(archive.read(path)))
                blocks += (block if block.row is None else block._replace(row=rows + block.row) for block in page)
                rows += max((block.row + 1 for block in page if block.row is not None), default=0)
        return blocks


def _pages(archive: zipfile.ZipFile) -> list[str]:
    """Paths inside the archive. A page that lies anywhere else is not opened."""
    package_path = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(package_path))
    paths = {
        item.get("id"): normpath(join(dirname(package_path), unquote(item.get("href", ""))))
        for item in package.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (reference.get("idref") for reference in package.iterfind("{*}spine/{*}itemref"))
    pages = list(dict.fromkeys(paths[name] for name in spine if name in paths))
    names = set(archive.namelist())
    if missing := [path for path in pages if path not in names]:
        raise UnreadableError(f"damaged EPUB file: it lacks its page {missing[0]}")
    if _ENCRYPTION in names:
        # Books without DRM list their embedded fonts here.
        encrypted = parse_xml(archive.read(_ENCRYPTION)).iter("{*}CipherReference")
        if not {unquote(entry.get("URI", "")) for entry in encrypted}.isdisjoint(pages):
            raise UnreadableError("locked with DRM")
    return pages
