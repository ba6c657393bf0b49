"""Readers of written documents. Each imports its library when it first reads a file."""

from transforms.read.reader import Reader
from transforms.read.written.epub import EpubReader
from transforms.read.written.markdown import MarkdownReader
from transforms.read.written.notebook import NotebookReader
from transforms.read.written.opendocument import OpenDocumentReader
from transforms.read.written.web_page import HtmlReader
from transforms.read.written.word import WordReader

# In order of preference: a source comes before what is generated from it.
WRITTEN_READERS: tuple[Reader, ...] = (
    MarkdownReader(),
    NotebookReader(),
    WordReader(),
    OpenDocumentReader(),
    HtmlReader(),
    EpubReader(),
)
