"""Make the page."""

from html import escape

from schemas.manifest import Manifest


def render_page(manifest: Manifest, summaries: list[bytes]) -> str:
    lines = (f"<p>{escape(name)}: {corpus.kept:,} of {corpus.read:,} kept" for name, corpus in manifest.corpora.items())
    return f"<!doctype html><meta charset=utf-8><title>Corpus report</title>{''.join(lines)}"
