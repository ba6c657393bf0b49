"""Fill in the report's template. It escapes every value, and its policy lets the page run and fetch nothing."""

from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipelines.report import plots
from pipelines.report.summary import CorpusSummary, Summary, total
from pipelines.report.tables import KINDS, funnel, licences, tallies
from pipelines.web.places import clock, link
from schemas.languages import get_language
from schemas.manifest import Manifest

# A list in the page stops here. The manifest has the rest.
LINES_SHOWN = 100


def render_page(manifest: Manifest, summaries: list[bytes]) -> str:
    shares = [Summary.model_validate_json(summary) for summary in summaries]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"n": "{:,}".format, "share": _share, "clock": clock, "link": link}
    environment.globals |= {
        "get_language": get_language,
        "SHOWN": LINES_SHOWN,
        "WIDTH": plots.WIDTH,
        "HEIGHT": plots.HEIGHT,
    }
    return environment.get_template("report.html.jinja").render(
        manifest=manifest,
        corpora=[
            _corpus(name, tuple(name.split("-")), total([share.corpora[name] for share in shares]), manifest)
            for name in manifest.corpora
        ],
        licences=licences(manifest),
        causes=Counter(problem.reason for problem in manifest.documents.failed).most_common(),
    )


def _corpus(name: str, languages: tuple[str, ...], summary: CorpusSummary, manifest: Manifest) -> dict[str, Any]:
    fit = manifest.adequacy.get(name)
    threshold = fit.threshold if fit else None
    if threshold is not None and (fixed := manifest.settings.get("adequacy", {}).get("threshold")) is not None:
        threshold = fixed
    return {
        "name": name,
        "languages": languages,
        "counts": manifest.corpora[name],
        "funnel": funnel(manifest.corpora[name], manifest),
        "examples": summary.examples,
        "fit": fit,
        "scores": plots.score_plot(summary.scores, threshold),
        "lengths": plots.length_plot(summary.lengths),
        "by_domain": tallies(summary.groups, lambda group: (group.domain, KINDS[group.kind])),
        "by_source": tallies(summary.groups, lambda group: (group.source, KINDS[group.kind])),
        "whole": tallies(summary.groups, lambda _: ("All", "")),
    }


def _share(part: float, whole: float) -> str:
    """Rounding never shows some as none, nor most as all."""
    if not whole:
        return "–"
    text = f"{part / whole:.1%}"
    return "<0.1%" if text == "0.0%" and part else ">99.9%" if text == "100.0%" and part < whole else text
