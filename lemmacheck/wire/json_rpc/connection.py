"""Calls of a program in any language, with the functions that each side lends to the other."""

import json
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.engine.exceptions import Undecided
from lemmacheck.processes.child import Closed
from lemmacheck.wire import failures
from lemmacheck.wire.commands import Command
from lemmacheck.wire.failures import ProgramError
from lemmacheck.wire.guest.values import CannotCarry
from lemmacheck.wire.json_rpc import bit_matrices
from lemmacheck.wire.json_rpc.large_integers import ReaderProbe, largest_in
from lemmacheck.wire.json_rpc.messages import BadLine, LineConnection, Message
from lemmacheck.wire.json_rpc.values import NotFinite, from_json, to_json

# The codes of errors.
_DECLINED, _FAILED, NO_SUCH_METHOD = 1, 2, -32601
_LATEST_KEPT = 256
_CHARACTERS_KEPT = 2000


@dataclass(eq=False)
class Loans:
    """Our functions that one call has handed over. Those that it hands back keep them alive."""

    functions: list[Callable[..., Any]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class ProgramFunction:
    """A function that the program has handed to us."""

    connection: "JsonConnection" = field(repr=False)
    name: str | int
    loans: Loans = field(repr=False)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.connection.call(str(self.name), arguments, keywords, self.loans)


class JsonConnection(LineConnection):
    def __init__(self, command: Command, reader: ReaderProbe, *, has_run_before: bool) -> None:
        super().__init__(command, has_run_before=has_run_before)
        # A function stays lent while a `Loans` holds it, or while it is among the latest.
        self._lent: WeakValueDictionary[str, partial[Any]] = WeakValueDictionary()
        self._latest: deque[Callable[..., Any]] = deque(maxlen=_LATEST_KEPT)
        self._names_given = 0
        self._reader = reader
        self._outermost = "", b""  # the method and params of the outermost open call
        self._loans = Loans()  # of the innermost open call
        # Both are about the callbacks of the calls that are open.
        self._not_sent = ""  # why a result could not be sent; the program's failure is then no verdict
        self._raised: BaseException | None = None  # the last error, which may be the cause of the program's

    def call(
        self, method: str, arguments: tuple[Any, ...], keywords: dict[str, Any], loans: Loans | None = None
    ) -> Any:
        if arguments and keywords:
            raise failures.undecided("JSON-RPC takes arguments by position or by name, and not both")
        with self._turn:
            if not self._answers:
                self._not_sent, self._raised = "", None
            outer, self._loans = self._loans, loans or Loans()
            try:
                params = to_json(keywords or arguments, self._lend).encode()
                if not self._answers:
                    self._outermost = method, params
                answer = self._exchange(method, params)
                if answer.get("error") is None:
                    return from_json(answer["result"], self._function_named)
            except CannotCarry as error:
                raise failures.undecided(str(error)) from None
            finally:
                self._loans = outer
            if self._not_sent:
                raise failures.undecided(self._not_sent)
            raise _error_in(answer["error"]) from self._raised

    def _send(self, message: bytes) -> None:
        if size := largest_in(message):
            failures.excuse_with(partial(_rounding_by, self._reader, size, *self._outermost))
        super()._send(message)

    def _failure(self, error: BaseException) -> BaseException:
        if self._not_sent and isinstance(error, Closed | BadLine):
            return failures.undecided(self._not_sent)
        return super()._failure(error)

    def _lend(self, function: Callable[..., Any]) -> str | int:
        """Gives the name by which the program may call it."""
        name: str | int
        if isinstance(function, ProgramFunction) and function.connection is self:
            name = function.name  # its own name, which works whichever side it asks
        else:
            self._names_given += 1
            name = f"lemmacheck.{self._names_given}"
        self._lent[str(name)] = loan = partial(
            function
        )  # wrapped, since not every callable has weak references
        self._loans.functions.append(loan)
        self._latest.append(loan)
        return name

    def _function_named(self, name: str | int) -> Callable[..., Any]:
        return self._lent.get(str(name)) or ProgramFunction(self, name, self._loans)

    def _parse_line(self, line: bytes | bytearray) -> Message:
        if len(line) > bit_matrices.LEAST_BITS and (taken := bit_matrices.take_from_line(line)):
            matrix, rest = taken
            if rest.count(b'"params"') == 1 and (message := super()._parse_line(rest)).get("params") == []:
                return message | {"params": [matrix]}
        return super()._parse_line(line)

    def _result_of(self, request: Message) -> str:
        if not (function := self._lent.get(str(request["method"]))):
            raise ProgramError(f"there is no function {request['method']}", NO_SUCH_METHOD)
        params = request.get("params")
        if isinstance(params, dict):
            result = function(**{name: self._argument(item) for name, item in params.items()})
        elif params and isinstance(matrix := params[0], np.ndarray):
            result = function(matrix if _takes_arrays(function.func) else matrix.tolist())
        else:
            result = function(*map(self._argument, params or ()))
        try:
            return to_json(result, self._lend)
        except NotFinite as error:
            # A role may promise to cope with a callback that gives rubbish or fails, so the call goes on.
            self._not_sent = f"{error}, which a callback returned"
            raise ValueError(self._not_sent) from None

    def _argument(self, data: Any) -> Any:
        if type(data) is dict and len(data) == 1 and type(data.get("seed")) is int:
            return np.random.default_rng(data["seed"])
        return from_json(data, self._function_named)

    def _error_for(self, error: BaseException) -> Message:
        self._raised = error
        if isinstance(error, ProgramError) and type(error.code) is int:
            passed_on = {"code": error.code, "message": str(error)}
            return passed_on if error.data is None else passed_on | {"data": error.data}
        told = "".join(traceback.format_exception_only(error)).strip()[:_CHARACTERS_KEPT]
        return {"code": _DECLINED if isinstance(error, NotImplementedError) else _FAILED, "message": told}


def _error_in(error: Any) -> Exception:
    fields = error if isinstance(error, dict) else {"message": error}
    code, message = fields.get("code"), str(fields.get("message", ""))[:_CHARACTERS_KEPT]
    if code == _DECLINED and code is not True:
        return NotImplementedError(message)
    data = fields.get("data")
    details = "" if data is None else f", data {json.dumps(data, ensure_ascii=False)[:_CHARACTERS_KEPT]}"
    return ProgramError(f"{message} (code {str(code)[:100]}{details})", code, data)


def _rounding_by(reader: ReaderProbe, size: int, method: str, params: bytes) -> Undecided | None:
    if not (loss := reader.loss(size, method, params)):
        return None
    return Undecided(f"it failed on an integer past 2^53, and the program's JSON reader {loss}")


def _takes_arrays(callback: Callable[..., Any]) -> bool:
    """If its annotation allows that, a callback is spared the conversion of a large matrix to lists."""
    return next(iter(getattr(callback, "__annotations__", {}).values()), None) is ArrayLike
