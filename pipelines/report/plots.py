"""The geometry of the report's histograms. The template draws them as SVG."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10, sqrt

from pipelines.report.summary import MOST_WORDS

WIDTH, HEIGHT = 460, 170


@dataclass(frozen=True)
class Plot:
    # Each series' outline, as an SVG path.
    outlines: dict[str, str]
    # Positions with their labels.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marker: tuple[float, str] | None = None
    size: tuple[int, int] = WIDTH, HEIGHT


def score_plot(scores: Mapping[str, Sequence[int]], threshold: float | None) -> Plot | None:
    """On a square-root scale, or the few rejected rows would not show beside the kept ones."""
    ticks = [(WIDTH * step / 5, f"{step / 5:g}") for step in range(6)]
    marker = (WIDTH * threshold, f"threshold {threshold:.2f}") if threshold else None
    # The few rejected rows are drawn last, over the kept ones.
    return _plot(dict(sorted(scores.items(), reverse=True)), ticks, marker, root=True)


def length_plot(lengths: Mapping[str, Sequence[int]]) -> Plot | None:
    longest = max((words for counts in lengths.values() for words, count in enumerate(counts) if count), default=0)
    end = min(longest // 10 * 10 + 10, MOST_WORDS)
    places = range(0, end + 1, 10)
    ticks = [(WIDTH * (words + 0.5) / (end + 1), f"{words}{'+' * (words == MOST_WORDS)}") for words in places]
    return _plot({code: counts[: end + 1] for code, counts in lengths.items()}, ticks, None, root=False)


def _plot(
    series: Mapping[str, Sequence[int]], ticks: list[tuple[float, str]], marker: tuple[float, str] | None, *, root: bool
) -> Plot | None:
    if not (top := max(map(max, series.values()), default=0)):
        return None

    def y(count: int) -> float:
        return round(HEIGHT * (1 - (sqrt(count / top) if root else count / top)), 1)

    def outline(counts: Sequence[int]) -> str:
        steps = (f"V{y(count):g}H{WIDTH * (place + 1) / len(counts):.1f}" for place, count in enumerate(counts))
        return f"M0 {HEIGHT}{''.join(steps)}V{HEIGHT}"

    levels = _round_numbers((top / 25, top / 4, top) if root else (top / 2, top))
    outlines = {name: outline(counts) for name, counts in series.items() if any(counts)}
    return Plot(outlines, ticks, [(y(level), f"{level:,}") for level in levels], marker)


def _round_numbers(values: Iterable[float]) -> list[int]:
    """Each rounded down to one significant digit."""
    units = ((value, 10 ** floor(log10(value))) for value in values if value >= 1)
    return sorted({0, *(int(value // unit * unit) for value, unit in units)})
