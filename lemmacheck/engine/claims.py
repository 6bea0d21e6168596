"""A claim, and the checks that gather its evidence."""

import inspect
import re
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from types import UnionType
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, Unpack

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.kinds import Kind, all_kinds
from lemmacheck.engine.results import Case, Heading, Result
from lemmacheck.engine.roles import Role, is_built_in

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

F = TypeVar("F", bound=Callable[..., Any])
ListedCases: TypeAlias = Iterable[Case]
DrawnCases: TypeAlias = "SearchStrategy[Any] | Mapping[str, SearchStrategy[Any]]"
# A function is called when the check starts, with the `--instance` if the check takes one.
Cases: TypeAlias = "ListedCases | DrawnCases | Callable[..., ListedCases | DrawnCases]"

UNSTATED_SCOPE = "the listed cases"  # strategies describe themselves instead
_ONE_EMPTY_CASE: ListedCases = ({},)


class Options(TypedDict, total=False):
    scope: str | Callable[[], str]
    roles: Sequence[Role[Any, Any]]
    instance: type | UnionType
    draws: int | tuple[int, int, int]
    examples: ListedCases | Callable[[], ListedCases]
    optional: bool


@dataclass(eq=False)
class Check:
    """One function, run on one family of cases."""

    kind: Kind
    cases: Cases
    roles: Sequence[Role[Any, Any]]
    draws: int | tuple[int, int, int]
    scope: str | Callable[[], str] = UNSTATED_SCOPE
    instance: type | UnionType | None = None
    examples: ListedCases | Callable[[], ListedCases] = ()
    settings: Mapping[str, Any] = field(
        default_factory=dict
    )  # for its kind, such as the bounds of a growth check
    is_a_test: bool = False  # as under pytest, an error while drawing and NotImplementedError are failures
    optional: bool = False  # if it cannot be decided, the claim loses this evidence and no more
    function: Callable[..., Any] = field(init=False)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def scope_text(self) -> str:
        return str(self.scope() if callable(self.scope) else self.scope)

    @property
    def draws_now(self) -> int:
        """How many cases to draw under this run's profile."""
        if isinstance(self.draws, int):
            return by_profile(quick=max(self.draws // 10, 1), ci=self.draws, deep=10 * self.draws)
        return by_profile(*self.draws)

    @property
    def is_built_in(self) -> bool:
        return is_built_in(self.function)

    def replace(self, **changes: Any) -> "Check":
        """The same function, checked in another way."""
        other = replace(self, **changes)
        other.function = self.function
        return other

    def takes(self, case: Case) -> bool:
        """Whether the function can be called with these arguments."""
        try:
            inspect.signature(self.function).bind(*self.kind.leading_parameters, **case)
        except TypeError:
            return False
        return True

    def lists_any(self, role_names: Collection[str]) -> bool:
        return any(role.name in role_names for role in self.roles)


@dataclass(eq=False)
class Claim:
    """A statement, with the checks that try to refute it. They run in the order written."""

    id: str
    statement: str
    _: KW_ONLY
    source: str = "ours"
    lemmas: Sequence[Callable[..., Any]] = ()
    roles: Sequence[Role[Any, Any]] = ()
    premise: str | None = None  # what cannot be tested; with it, the verdict is `conditional`
    rests_on: Sequence[str] = ()
    tested_by: Sequence[str] = ()  # the claims that hold the code to the definition that this one proves
    checks: list[Check] = field(default_factory=list, init=False, repr=False)
    written_at: tuple[str, int] | None = field(default=None, init=False, repr=False)  # file and line

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.id):
            raise ValueError(f"a claim's id is letters, digits, dots and dashes, not {self.id!r}")
        if not all(isinstance(text, str) for text in (self.statement, self.source, self.premise or "")):
            raise TypeError(f"the statement, source and premise of {self.id} must be strings")
        for name, ids in ("rests_on", self.rests_on), ("tested_by", self.tested_by):
            if isinstance(ids, str):
                raise TypeError(f"{name} of {self.id} is a list of ids")
        self.rests_on = list(dict.fromkeys([*self.rests_on, *self.tested_by]))
        _register_in_module(self)

    def proof(self, shapes: Cases = _ONE_EMPTY_CASE, **options: Unpack[Options]) -> Callable[[F], F]:
        """Given a dict of strategies, `check(**case)` is proved for all that they can draw.

        Or else `check(unknown, **shape)` returns what z3 must prove for all values of its unknowns.
        """
        if shapes is _ONE_EMPTY_CASE:
            options.setdefault("scope", "all values of its unknowns")
        return self.check("proof", shapes, **options)

    def exhaustive(self, cases: Cases = _ONE_EMPTY_CASE, **options: Unpack[Options]) -> Callable[[F], F]:
        """`check(**case)` runs on every case of the scope."""
        return self.check("exhaustive", cases, **options)

    def search(self, cases: Cases = _ONE_EMPTY_CASE, **options: Unpack[Options]) -> Callable[[F], F]:
        """`check(**case)` runs on cases that the search draws, and shrinks if one fails."""
        return self.check("search", cases, **options)

    def machine(self, machine: F, *, settings: Any = None, **options: Unpack[Options]) -> F:
        """Searches the runs of a `RuleBasedStateMachine`: its class, or a function that makes one."""
        from lemmacheck.engine.strategies.machines import machine_check

        self.search({}, **options)(machine_check(machine, settings))
        return machine

    def statistical(self, cases: Cases = _ONE_EMPTY_CASE, **options: Unpack[Options]) -> Callable[[F], F]:
        """`check(**case)` returns a promise about chance, such as `Trials`."""
        return self.check("statistical", cases, **options)

    def growth(
        self,
        cases: Cases,
        *,
        size: Callable[..., float],
        steps: Callable[[Any], float] | None = None,
        memory: Callable[[Any], float] | None = None,
        **options: Unpack[Options],
    ) -> Callable[[F], F]:
        """`check(**case)` costs at most a constant times `steps(size(**case))`, and likewise `memory`."""
        settings = {"size": size, "steps": steps, "memory": memory}
        if steps is None and memory is None:
            raise TypeError(f"a growth check of {self.id} needs a bound: steps=, memory= or both")
        for name, function in settings.items():
            if not callable(function) and (function is not None or name == "size"):
                raise TypeError(
                    f"{name} of {self.id} is a function, such as `lambda n: n`, not {function!r:.40}"
                )
        attach = self.check("growth", cases, **options)
        self.checks[-1].settings = settings
        return attach

    def check(self, kind_name: str, cases: Cases, **options: Unpack[Options]) -> Callable[[F], F]:
        """Add a check of any kind in `engine/kinds`."""
        if (kind := all_kinds().get(kind_name)) is None:
            raise ValueError(f"{kind_name!r} is no kind of evidence; the kinds are {', '.join(all_kinds())}")
        settings: dict[str, Any] = {"roles": self.roles, "draws": kind.draws, **options}
        _validate_options(self.id, settings)
        # A generator can be read only once, and a check may run many times.
        for name, value in (settings | {"cases": cases}).items():
            settings[name] = list(value) if isinstance(value, Iterator) else value
        check = Check(kind, **settings)
        # Stacked decorators are called top down but applied bottom up, so the place is taken here.
        self.checks.append(check)

        def attach(function: F) -> F:
            others = (other for other in self.checks if hasattr(other, "function"))
            if any(other.name == function.__name__ and other.function is not function for other in others):
                raise ValueError(f"{self.id} has two checks named {function.__name__}")
            check.function = function
            return function

        return attach

    def within(self, run_checks: Callable[[], Result], only_check: str | None = None) -> Result:
        """Every run and replay goes through this. A pytest test makes its checks here, inside pytest."""
        return run_checks()

    @property
    def roles_used(self) -> list[Role[Any, Any]]:
        return list({role.name: role for check in self.checks for role in check.roles}.values())

    def heading(self) -> Heading:
        """The fields of a result that do not depend on the run."""
        roles = [role.name for role in self.roles_used if role.is_public]
        heading = Heading(id=self.id, source=self.source, statement=self.statement, roles=roles)
        if self.written_at:
            heading["file"], heading["line"] = self.written_at
        if self.premise:
            heading["premise"] = self.premise
        if self.premise or self.rests_on:
            heading["rests_on"] = list(self.rests_on)
        if self.tested_by:
            heading["tested_by"] = list(self.tested_by)
        return heading


def _validate_options(claim_id: str, options: Mapping[str, Any]) -> None:
    if not all(isinstance(role, Role) for role in options["roles"]):
        raise TypeError(f"the roles of {claim_id} must be objects made by `role` or `part`, not names")
    draws, scope = options["draws"], options.get("scope", "")
    numbers = draws if isinstance(draws, tuple | list) and len(draws) == 3 else [draws]
    if not all(type(number) is int and number >= 0 for number in numbers):
        raise TypeError(f"draws of {claim_id} is a whole number, or three of them, not {draws!r}")
    if not isinstance(scope, str) and not callable(scope):
        raise TypeError(f"scope of {claim_id} is text, or a function that returns it")
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"a check of {claim_id} has no option {min(unknown)}; the options are {known}")


def _register_in_module(claim: Claim) -> None:
    """So that it is found even if no name refers to it, as when claims are made in a loop."""
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "<module>":
            claim.written_at = frame.f_code.co_filename, line
            if frame.f_globals.get("__name__") != "__main__":
                frame.f_globals.setdefault("__claims__", []).append(claim)
            return
