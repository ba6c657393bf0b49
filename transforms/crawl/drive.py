"""Files on Google Drive, where NPTEL keeps its transcripts."""

import re
from urllib.parse import urljoin

import lxml.html
from lxml.etree import ParserError

from transforms.crawl.client import Client, succeeded
from transforms.crawl.course import DRIVE, Link
from transforms.crawl.faults import FetchError
from transforms.crawl.replies import is_web_page

_FILE_ID = re.compile(
    r"(?:https?://(?:drive|docs)\.google\.com/(?:[^?]*/d/|[^?]*\?(?:.*&)?id=))?([\w-]{10,})(?:[/?&#].*)?"
)


def drive_link(address_or_id: str, language: str) -> Link | None:
    found = _FILE_ID.fullmatch(address_or_id)
    if not found or ("://" not in address_or_id and found[1] != address_or_id):
        return None
    return Link(via="drive", url=f"{DRIVE}/uc?export=download&id={found[1]}", language=language)


def download_from_drive(client: Client, url: str) -> bytes:
    response = succeeded(client.get(url))
    # Drive asks for a confirmation before it sends a file too large for its virus scan.
    for form in _found(response.content, "//form[@id='download-form']")[:1]:
        fields = {field.get("name"): field.get("value") for field in form.xpath(".//input[@type='hidden']")}
        response = succeeded(client.get(urljoin(response.url, form.get("action", "")), params=fields))
    for refusal in _found(response.content, "//p[contains(@class, 'uc-error-subcaption')]")[:1]:
        raise FetchError(f"Google Drive refuses: {' '.join(refusal.text_content().split())[:200]}")
    if is_web_page(response.content):
        raise FetchError("Google Drive gave a web page in place of the file, which is private or throttled")
    return response.content


def _found(data: bytes, xpath: str) -> list[lxml.html.HtmlElement]:
    try:
        return list(lxml.html.document_fromstring(data).xpath(xpath)) if is_web_page(data) else []
    except ParserError:
        return []
