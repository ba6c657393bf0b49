"""CUDA graphs. A step is thousands of small kernels, and Python takes longer to launch each than a GPU to run it."""

import gc
from collections.abc import Callable
from typing import Generic, TypeVar

import torch
from torch import Tensor

T = TypeVar("T")
Shapes = tuple[torch.Size, ...]


class Replayed(Generic[T]):
    """A function that is recorded once for each shape of its arguments, and from then on replayed with one launch.

    It must not read a tensor's value on the CPU. Its result holds only until the next call, since all shapes share
    their memory.
    """

    def __init__(self, function: Callable[..., T]) -> None:
        # An earlier model's graphs hold the GPU's memory until they are collected.
        gc.collect()
        self._function = function
        self._stream, self._memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self._seen: set[Shapes] = set()
        self._recorded: dict[Shapes, tuple[torch.cuda.CUDAGraph, tuple[Tensor, ...], T]] = {}

    def __call__(self, *arguments: Tensor) -> T:
        shapes = tuple(argument.shape for argument in arguments)
        if shapes not in self._seen:
            # The first call makes what cannot be made while recording, such as an optimiser's state.
            self._seen.add(shapes)
            return self._function(*arguments)
        if shapes not in self._recorded:
            self._recorded[shapes] = self._record(tuple(map(torch.empty_like, arguments)))
        graph, inputs, result = self._recorded[shapes]
        for place, argument in zip(inputs, arguments, strict=True):
            place.copy_(argument)
        graph.replay()
        return result

    def _record(self, inputs: tuple[Tensor, ...]) -> tuple[torch.cuda.CUDAGraph, tuple[Tensor, ...], T]:
        # `torch.cuda.graph` would also empty the allocator's cache for each shape, which takes longer than recording.
        graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            graph.capture_begin(self._memory, capture_error_mode="thread_local")
            # Freeing another graph would spoil the recording.
            gc.disable()
            try:
                result = self._function(*inputs)
            finally:
                gc.enable()
                graph.capture_end()
        return graph, inputs, result
