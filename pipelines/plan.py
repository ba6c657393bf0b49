"""The plan of a build, written once for every engine."""

from pipelines.core.step import Step
from pipelines.job import Job
from pipelines.steps import crawl
from pipelines.steps.align import align_steps
from pipelines.steps.estimate import estimate_steps
from pipelines.steps.export import export_steps
from pipelines.steps.judge import judge_steps
from pipelines.steps.measure import measure_steps
from pipelines.steps.publish import publish_steps
from pipelines.steps.read import read_steps
from pipelines.steps.subwords import subword_steps, wants_tokens


def plan(job: Job) -> list[Step]:
    """The steps that lead from `job.inputs` to a published dataset. Making the plan reads no input."""
    settings = job.settings
    steps = crawl.crawl_steps(job) if crawl.wanted(job) else []
    steps += read_steps(job) + align_steps(job)
    if settings.pivot:
        from pipelines.steps.pivot import pivot_steps

        steps += pivot_steps(job)
    if settings.translator:
        from pipelines.steps.translate import translate_steps

        # With --estimate these end at the price, which they report as `Estimate` records.
        steps += translate_steps(job)
    if settings.estimate:
        return steps + estimate_steps(job)
    if settings.edits:
        from pipelines.steps.edits import edit_steps

        steps += edit_steps(job)
    if settings.postedit:
        from pipelines.steps.postedit import postedit_steps

        steps += postedit_steps(job)
    steps += measure_steps(job) + judge_steps(job)
    if wants_tokens(job):
        steps += subword_steps(job)
    return steps + export_steps(job) + publish_steps(job)
