"""A Beam pipeline of your own around the steps of `build`: one step is added, and one result is tapped.

python examples/beam_pipeline.py examples/lectures out
"""

import sys
from collections.abc import Iterator

import apache_beam as beam
import polars as pl
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.combiners import Count

from pipelines.core.records import Part
from pipelines.core.step import Map
from pipelines.core.work import Work
from pipelines.engines.beam import ReadRows, RunPlan, RunStep
from pipelines.job import Job
from pipelines.plan import plan
from schemas.settings import Settings

EMAIL = r"[\w.+-]+@[\w-]+(\.[\w-]+)+"


def mask_addresses(work: Work, part: Part) -> Iterator[Part]:
    rows = work.get_part(part).with_columns(pl.col(work.languages).str.replace_all(EMAIL, "EMAIL"))
    yield work.put_part(rows, part.order)


def main(source: str, output: str, *beam_options: str) -> None:
    job = Job.from_settings(Settings(input=(source,), output=output, languages=("en", "hi")))
    steps = plan(job)
    # Every row has been read and aligned by this step, and none has been judged.
    cut = [step.name for step in steps].index("Measure")
    # Beam's default runner would download a server.
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner", *beam_options])) as pipeline:
        records = (
            pipeline
            | beam.Create(job.inputs)
            | "Read and align" >> RunPlan(steps[:cut])
            # A result is reused until the part or this file changes.
            | RunStep(Map("Mask addresses", mask_addresses, takes=Part, gives=(Part,)).for_job(job))
        )
        _ = records | "Clean and publish" >> RunPlan(steps[cut:])
        _ = (
            records
            | ReadRows(job)
            | beam.Map(lambda row: row["document"])
            | Count.PerElement()
            | beam.MapTuple(lambda document, rows: print(f"{document}\t{rows}"))
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
