"""These now lie in `pipelines.shuffle`."""

from pipelines.shuffle import collect_rows, scatter_rows

__all__ = ["collect_rows", "scatter_rows"]
