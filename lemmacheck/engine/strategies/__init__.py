"""Hypothesis's strategies, run and read without its engine. No other package uses its internals.

A strategy makes a value from a sequence of choices: booleans, integers, floats, strings and bytes. Whoever
makes those choices decides the value, and any choices within their bounds give a value that the strategy
allows. So the search works on choices, and never on values.

| module | job |
|---|---|
| `choices` | a case's choices as a tree, and the bounds of each |
| `drawing`, `shortcuts` | runs a strategy on such a tree |
| `context` | what `assume`, `note`, `event`, `target` and `st.data()` need |
| `machines` | runs a `RuleBasedStateMachine` |
| `shrinker` | hands a failure to Hypothesis's shrinker |
| `inversion` | finds choices for a given value |
| `shapes` | describes what a strategy can draw, for proofs and baselines |
| `internals` | the private names, all imported in one place |

Reference: MacIver and Donaldson, "Test-Case Reduction via Test-Case Generation" (ECOOP 2020).
"""
