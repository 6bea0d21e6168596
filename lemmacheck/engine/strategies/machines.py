"""Runs a `RuleBasedStateMachine` as one case.

Hypothesis's own runner stops at 50 steps. Here the steps are the items of a collection, so the search
lengthens, repeats, splices and deletes them as it does those of a list.
"""

from collections.abc import Callable
from typing import Any

from hypothesis import settings as Settings
from hypothesis.errors import InvalidDefinition
from hypothesis.lowlevel import many
from hypothesis.stateful import MultipleResults, RuleBasedStateMachine, VarReference, multiple

from lemmacheck.engine.state import active
from lemmacheck.engine.strategies.context import CaseContext
from lemmacheck.engine.strategies.internals import ConjectureData, current_context

_USUAL_STEPS = 20
_HYPOTHESIS_STEP_COUNT = 50  # its default, which is taken to mean no limit
_RULE, _ARGUMENTS = 1, 2  # labels of spans


def machine_check(
    factory: Callable[[], RuleBasedStateMachine], settings: Settings | None
) -> Callable[[], None]:
    """A check that takes no arguments, and draws its steps as it goes."""
    is_another_class = isinstance(factory, type) and not issubclass(factory, RuleBasedStateMachine)
    if is_another_class or not callable(factory):
        raise TypeError(f"machine takes a subclass of RuleBasedStateMachine, not {factory!r:.60}")

    def check() -> None:
        _run_machine(factory, settings)

    named = factory if hasattr(factory, "__qualname__") else getattr(factory, "func", type(factory))
    for attribute in ("__name__", "__qualname__", "__module__"):
        setattr(check, attribute, getattr(named, attribute))
    return check


def _run_machine(factory: Callable[[], RuleBasedStateMachine], settings: Settings | None) -> None:
    context: CaseContext = current_context.value  # type: ignore[assignment]
    settings = settings or getattr(getattr(factory, "TestCase", None), "settings", None) or Settings()
    machine = factory()
    if not isinstance(machine, RuleBasedStateMachine):
        raise InvalidDefinition(f"a machine is a RuleBasedStateMachine, not this {type(machine).__name__}")
    run = _MachineRun(machine, context, settings)
    try:
        run.run_steps()
    except BaseException:
        machine.teardown()
        raise
    run.log("state.teardown()")
    machine.teardown()


class _MachineRun:
    def __init__(self, machine: Any, context: CaseContext, settings: Settings) -> None:
        self._machine, self._context, self._settings = machine, context, settings
        self._data: ConjectureData = context.data
        self._logs_steps = context.is_final
        self._rules = sorted(machine.rules, key=lambda rule: (len(rule.arguments), rule.function.__name__))
        self._data.hypothesis_runner = machine

    def log(self, line: str) -> None:
        if self._logs_steps:
            self._context.add_detail("steps", line)

    def run_steps(self) -> None:
        machine, most = self._machine, self._settings.stateful_step_count
        # A baseline objects if one of these falls.
        active.record.note_term("the number of rules", len(self._rules), "smaller")
        active.record.note_term("the number of invariants", len(machine.invariants), "smaller")
        active.record.note_term("the step count", most, "smaller")
        self.log(f"state = {type(machine).__name__}()")
        self._check_invariants()
        while waiting := machine._initialize_rules_to_run:
            self._step(waiting.pop(self._data.draw_integer(0, len(waiting) - 1)))
        if most == _HYPOTHESIS_STEP_COUNT:
            steps = many(average_size=_USUAL_STEPS)
        else:
            steps = many(max_size=most, average_size=min(_USUAL_STEPS, 0.75 * most))
        with steps:
            for _ in steps:
                self._step(self._next_rule())

    def _next_rule(self) -> Any:
        """It is chosen among all rules first, so that a choice keeps its meaning when other steps go."""
        self._data.start_span(_RULE)
        rule = self._data.choice(self._rules)
        if not self._is_enabled(rule):
            if not (enabled := list(filter(self._is_enabled, self._rules))):
                raise InvalidDefinition(f"no rule of {type(self._machine).__name__} can run in this state")
            rule = self._data.choice(enabled)
        self._data.stop_span()
        return rule

    def _is_enabled(self, rule: Any) -> bool:
        machine = self._machine
        return all(machine.bundle(it.name) for it in rule.bundles) and all(
            holds(machine) for holds in rule.preconditions
        )

    def _step(self, rule: Any) -> None:
        machine = self._machine
        self._data.start_span(_ARGUMENTS)
        drawn = {name: self._data.draw(it) for name, it in rule.arguments_strategies.items()}
        self._data.stop_span()
        if self._logs_steps:
            printed = {name: machine._pretty_print(value) for name, value in drawn.items()}
            self.log(machine._repr_step(rule, printed, multiple()))
        result = rule.function(machine, **{name: self._value(it) for name, it in drawn.items()})
        if rule.targets:
            results = result.values if isinstance(result, MultipleResults) else [result]
            machine._add_results_to_targets(rule.targets, results)
            if self._logs_steps:
                self._context.details["steps"][-1] = machine._repr_step(rule, printed, result)
        elif result is not None:
            raise InvalidDefinition(f"the rule {rule.function.__name__} has no target, yet returns a value")
        self._check_invariants()

    def _value(self, drawn: Any) -> Any:
        """What is drawn from a bundle is only the name of a value."""
        if isinstance(drawn, VarReference):
            return self._machine.names_to_values[drawn.name]
        if type(drawn) is list and drawn and all(isinstance(item, VarReference) for item in drawn):
            return list(map(self._value, drawn))
        return drawn

    def _check_invariants(self) -> None:
        machine = self._machine
        for invariant in machine.invariants:
            if machine._initialize_rules_to_run and not invariant.check_during_init:
                continue
            if invariant.preconditions and not all(holds(machine) for holds in invariant.preconditions):
                continue
            name = invariant.function.__name__
            self.log(f"state.{name}()")
            if invariant.function(machine) is not None:
                raise InvalidDefinition(
                    f"the invariant {name} returns a value, which nothing checks; assert it"
                )
            if self._logs_steps:  # only the one that fails is a step of the counterexample
                self._context.details["steps"].pop()
