"""`report.html`: each shard is summarised as it is written, and publishing makes one page of the summaries."""

from pipelines.report.summary import summarise
from schemas.manifest import Manifest

__all__ = ["render_report", "summarise"]


def render_report(manifest: Manifest, summaries: list[bytes]) -> str:
    # Workers that only summarise never import the template engine.
    from pipelines.report.page import render_page

    return render_page(manifest, summaries)
