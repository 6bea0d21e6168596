"""The generator, coroutine or asynchronous generator that a call gives to the code.

The body of such a function is compiled to a generator of ours, its *steps* (see `syntax/suspending.py`). The
code gets one of Python's own objects, which resumes the steps in their frame.
"""

import inspect
import types
from collections.abc import AsyncGenerator, Generator
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter.errors import Carried
from lemmacheck.engine.proofs.interpreter.frames import Frame, Signal
from lemmacheck.engine.proofs.symbolic import heap

Steps = Generator[Any, Any, Signal]


class AsyncYield(NamedTuple):
    """Tells what an asynchronous generator yields from what its `await`s pass on."""

    value: Any


def make_suspended(frame: Frame, steps: Steps, flag: int) -> Any:
    """`flag` is the one of the function's code that says which of the three it is."""
    result: Any = make_generator(frame, steps)
    if flag == inspect.CO_COROUTINE:
        result = heap.note_new(_as_coroutine(result))
    elif flag == inspect.CO_ASYNC_GENERATOR:
        result = heap.note_new(_as_async_generator(result))
    result.__name__, result.__qualname__ = frame.name.rpartition(".")[2], frame.name
    return result


def make_generator(frame: Frame, steps: Steps, *, keeps_carrying: bool = False) -> Generator[Any, Any, Any]:
    """With `keeps_carrying`, a StopIteration comes out as `Carried`, and not as a RuntimeError."""
    frame.path.suspended_frames.append(frame)
    return heap.note_new(_drive(frame, steps, frame.path.regions_entered, keeps_carrying))


def _drive(frame: Frame, steps: Steps, birth: int, keeps_carrying: bool) -> Generator[Any, Any, Any]:
    path = frame.path
    resume: Any = steps.send
    sent = None
    while path.is_running:
        if birth < path.regions[-1].serial:
            path.cannot_undo(birth)
        frame.caller, path.position = path.position, frame
        needs_plain, path.callbacks_are_concretised = path.callbacks_are_concretised, False
        try:
            item = resume(sent)
        except StopIteration as end:
            return end.value and end.value[0]
        except Carried as carried:
            frame.cleanups = 0  # it has ended
            if keeps_carrying:
                raise
            if isinstance(carried.error, StopIteration):
                raise RuntimeError("generator raised StopIteration") from carried.error
            raise carried.error from carried.error.__cause__
        except BaseException as error:
            frame.cleanups = 0
            path.note_error(error)
            raise
        finally:
            path.position, path.callbacks_are_concretised = frame.caller, needs_plain
        try:
            resume, sent = steps.send, (yield item)
        except BaseException as error:
            resume, sent = steps.throw, Carried(error)


@types.coroutine
def _awaitable(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    return (yield from generator)


async def _as_coroutine(generator: Generator[Any, Any, Any]) -> Any:
    return await _awaitable(generator)


async def _as_async_generator(generator: Generator[Any, Any, Any]) -> AsyncGenerator[Any, Any]:
    resume: Any = generator.send
    sent = None
    while True:
        try:
            item = resume(sent)
        except StopIteration:
            return
        try:
            resume = generator.send
            sent = (yield item.value) if type(item) is AsyncYield else await _awaitable(it for it in [item])
        except BaseException as error:
            resume, sent = generator.throw, error
