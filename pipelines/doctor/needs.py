"""All that one build needs, checked before any of it is run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pipelines.doctor.engines import check_engine
from pipelines.doctor.findings import Finding, tried
from pipelines.doctor.installed import extra_finding
from pipelines.doctor.places import check_places
from pipelines.engines.options import Engine
from pipelines.engines.placement import paths
from pipelines.job import Job
from pipelines.plan import plan
from transforms import storage
from transforms.crawl.addresses import needs_crawl


def check_build(job: Job, engine: Engine) -> Iterator[Finding]:
    """One lack does not hide the next, so that they can all be mended at once."""
    yield extra_finding("")
    placement = check_engine(job, engine)
    yield from placement.findings
    job = placement.job
    yield tried("the plan", partial(plan, replace(job, dry_run=True)))
    protocols = {path.partition("://")[0] for _, path in paths(job) if not storage.is_local(path)}
    yield from map(extra_finding, sorted({storage.EXTRAS[name] for name in protocols & storage.EXTRAS.keys()}))
    for finding in check_places(job):
        if placement.lacks_image and finding.what.startswith("Tesseract"):
            finding = Finding("warning", finding.what, "workers have it only with --sdk_container_image")
        yield finding
    if addresses := list(dict.fromkeys(filter(needs_crawl, (listed.source.input for listed in job.inputs)))):
        yield (extra := extra_finding("crawl"))
        yield (secrets := tried("the crawl's settings", job.settings.crawl.proxy_url))
        if extra.health == secrets.health == "ok":
            from pipelines.doctor.services import check_courses

            yield from check_courses(job, addresses, placement.crawls_on_cloud)
    if job.settings.translator or job.settings.postedit or job.settings.adequacy.model:
        from pipelines.doctor.models import check_models

        yield from check_models(job)
