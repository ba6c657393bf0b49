"""The plan of a build, written once for every engine. docs/architecture.md lists what each step takes and gives."""

from pipelines.core.step import Step
from pipelines.job import Job
from pipelines.steps.align import align_steps
from pipelines.steps.crawl import crawl_steps
from pipelines.steps.deduplicate import deduplicate_steps
from pipelines.steps.edits import edit_steps
from pipelines.steps.encoder import encoder_steps
from pipelines.steps.estimate import estimate_steps
from pipelines.steps.exclusions import exclusion_steps, test_set_steps
from pipelines.steps.export import export_steps
from pipelines.steps.export_text import join_text_steps
from pipelines.steps.filter import filter_steps
from pipelines.steps.find import find_steps
from pipelines.steps.guard import guard_steps
from pipelines.steps.leaks import leak_steps
from pipelines.steps.learn_alignment import learn_alignment_steps
from pipelines.steps.measure import measure_steps
from pipelines.steps.pivot import pivot_steps
from pipelines.steps.publish import publish_steps
from pipelines.steps.read_bitexts import bitext_steps
from pipelines.steps.read_lectures import lecture_steps
from pipelines.steps.recall import recall_steps
from pipelines.steps.recognise import recognise_steps
from pipelines.steps.select import select_steps
from pipelines.steps.shift import shift_steps
from pipelines.steps.split import split_steps
from pipelines.steps.subwords import subword_steps


def plan(job: Job) -> list[Step]:
    """The steps that lead from `job.inputs` to a published dataset. Making the plan reads no input."""
    # A stage that the settings do not ask for has no steps.
    read = (
        crawl_steps,
        recall_steps,
        find_steps,
        test_set_steps,
        bitext_steps,
        shift_steps,
        encoder_steps,
        lecture_steps,
        guard_steps,
    )
    make_rows = *read, recognise_steps, learn_alignment_steps, align_steps, pivot_steps, _translate_steps
    edit = edit_steps, _postedit_steps
    clean = measure_steps, filter_steps, exclusion_steps, split_steps, leak_steps, deduplicate_steps, select_steps
    write = subword_steps, export_steps, join_text_steps, publish_steps
    stages = (*make_rows, estimate_steps) if job.settings.estimate else (*make_rows, *edit, *clean, *write)
    return [step.for_job(job) for stage in stages for step in stage(job)]


# These two are imported only when they are wanted, because they are slow to load.


def _translate_steps(job: Job) -> list[Step]:
    if not job.translates:
        return []
    from pipelines.steps.translate import translate_steps

    return translate_steps(job)


def _postedit_steps(job: Job) -> list[Step]:
    if not job.settings.postedit:
        return []
    from pipelines.steps.postedit import postedit_steps

    return postedit_steps(job)
