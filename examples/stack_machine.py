from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lemmacheck import Claim

least = Claim("stack.minimum", "The stack knows its least item")


@least.machine
class Stack(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.items, self.minima = [], []

    @rule(item=st.integers())
    def push(self, item):
        if not self.minima or item < self.minima[-1]:  # should be <=
            self.minima.append(item)
        self.items.append(item)

    @precondition(lambda self: self.items)
    @rule()
    def pop(self):
        if self.items.pop() == self.minima[-1]:
            self.minima.pop()

    @invariant()
    def knows_its_minimum(self):
        assert self.minima[-1:] == sorted(self.items)[:1]
