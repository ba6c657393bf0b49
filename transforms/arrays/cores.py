"""How many cores there are to share out, and a way to use a second one."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_two_threads(function: Callable[..., T], *arguments: Iterable[Any]) -> tuple[T, T]:
    """`map` over two cases on two threads, for compiled code in a step whose one task leaves other cores idle."""
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(function, *arguments)
    return first, second
