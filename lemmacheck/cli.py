"""The `lemmacheck` command: finds the subcommands, and turns what they raise into an exit status."""

import atexit
import gc
import importlib
import logging
import os
import pkgutil
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from lemmacheck.errors import InputError
from lemmacheck.terminal import printable, without_commands

app = typer.Typer(
    help="Check code against the theorem behind it.",
    add_completion=False,
    context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        print(importlib.import_module("importlib.metadata").version("lemmacheck"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    """Also wraps each command, since typer ends a closed pipe with status 1, which means a refutation."""
    try:
        yield
    except (InputError, OSError) as error:
        # Output that could not be written would fail again when Python flushes it at exit.
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(128 + signal.SIGPIPE)
        print(without_commands(f"lemmacheck: {printable(str(error))}"), file=sys.stderr)
        sys.exit(2)


# Named here and not by entry points, since reading those would make `--help` half as slow again.
for package in map(importlib.import_module, ("lemmacheck.commands", "lemmacheck.theory.commands")):
    for module in pkgutil.iter_modules(package.__path__):
        command = getattr(importlib.import_module(f"{package.__name__}.{module.name}"), module.name)
        app.command()(_exit_on_bad_input()(command))


class _NoticeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_commands(record.getMessage())


def _show_each_notice_once() -> None:
    shown: dict[str, logging.LogRecord] = {}
    handler = logging.StreamHandler()
    handler.setFormatter(_NoticeFormatter())
    handler.addFilter(lambda record: shown.setdefault(record.getMessage(), record) is record)
    logger = logging.getLogger("lemmacheck")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False


def run() -> None:
    atexit.register(gc.freeze)  # a last collection would only delay the exit
    _show_each_notice_once()
    # SIGINT too, since a job that a script starts in the background inherits it as ignored.
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interrupt, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with _exit_on_bad_input():
            try:
                app(prog_name="lemmacheck")
            finally:
                sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except Exception:
        traceback.print_exc()
        print("lemmacheck: this is a fault in lemmacheck itself; please report it.", file=sys.stderr)
        sys.exit(4)
