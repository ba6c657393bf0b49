"""DOCX, ODT and EPUB files are zip archives. Check one before it is unpacked."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.compression import most_unpacked
from transforms.read.plain_text import refuse_web_page
from transforms.read.reader import RawFile
from transforms.read.written.tree import Element

# A tree takes about ten times the memory of its markup. Word writes 30 MB for a book of a thousand pages.
MARKUP_BYTES = 128 * limits.MEGABYTE

_MARKUP = (".xml", ".rels", ".html", ".htm", ".xhtml", ".opf")
# Both Word's old format and a document with a password are files of this kind.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@contextmanager
def opened_package(file: RawFile) -> Iterator[zipfile.ZipFile]:
    """What a damaged file makes its parsing raise, while this is open, becomes an `UnreadableError`."""
    from lxml import etree

    name = file.suffix.upper()
    if not file.data:
        raise UnreadableError("empty file")
    if file.data.startswith(_COMPOUND_FILE):
        raise UnreadableError("locked with a password, or in Word's old .doc format")
    if not file.data.startswith(b"PK"):
        refuse_web_page(file)
        raise UnreadableError(f"not in {name} format")
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            _check_sizes(archive, len(file.data))
            yield archive
    except UnreadableError:
        raise
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, OSError, RuntimeError) as error:
        raise UnreadableError(f"damaged {name} file: {error}") from None
    except (LookupError, ValueError, TypeError, AttributeError, StopIteration) as error:
        raise UnreadableError(f"not in {name} format ({error})") from None


def parse_xml(data: bytes) -> Element:
    """No entity is expanded, and nothing that the file refers to is opened."""
    from lxml import etree

    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))


def _check_sizes(archive: zipfile.ZipFile, stored: int) -> None:
    """`zipfile` unpacks no more than an entry declares."""
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > most_unpacked(stored):
        raise UnreadableError(f"unpacks to over {limits.EXPANSION_RATIO} times its size, which is the limit")
    if unpacked > limits.WHOLE_FILE_BYTES:
        raise UnreadableError(f"unpacks to more than the limit of {limits.WHOLE_FILE_BYTES // limits.MEGABYTE} MB")
    if sum(entry.file_size for entry in entries if entry.filename.lower().endswith(_MARKUP)) > MARKUP_BYTES:
        raise UnreadableError(f"its text and markup are larger than the limit of {MARKUP_BYTES // limits.MEGABYTE} MB")
