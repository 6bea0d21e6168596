"""Compiled loops. Importing numba is slow, so callers import these modules only when they need them."""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Loop = TypeVar("Loop", bound=Callable[..., Any])


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    # numba's cache notices a change only in the kernel's own file, and steps come from others of its topic.
    home = Path(loop.__code__.co_filename)
    sources = b"".join(file.read_bytes() for file in sorted(home.parent.glob(f"{home.stem}_*.py")))
    loop.__qualname__ += f"_{zlib.crc32(sources):08x}"
    return cast(Loop, numba.njit(cache=True, nogil=True, error_model="numpy")(loop))


def inlined(loop: Loop) -> Loop:
    """A step of a kernel, which LLVM merges into its callers."""
    return cast(Loop, numba.njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy")(loop))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__name__):
            logging.getLogger("lemmacheck").info("Compiling kernels for this machine; later runs reuse them.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
