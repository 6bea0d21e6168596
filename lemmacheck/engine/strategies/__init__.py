"""Hypothesis's strategies, run and read without its engine. No other package uses its internals.

A strategy makes a value from a sequence of choices: booleans, integers, floats, strings and bytes. Whoever
makes those choices decides the value, and any choices within their bounds give a value that the strategy
allows. So the search works on choices, and never on values.

| module | job |
|---|---|
| `choices`, `trees` | a case's choices as a tree, the bounds of each, and edits of the tree |
| `drawing`, `shortcuts` | runs a strategy on such a tree |
| `context` | what `assume`, `note`, `event`, `target` and `st.data()` need |
| `machines` | runs a `RuleBasedStateMachine` |
| `given` | takes over the calls of `@given` functions, for `--tests` |
| `shrinker` | hands a failure to Hypothesis's shrinker |
| `shapes` | describes what a strategy can draw, for proofs |
| `internals` | Hypothesis's private names, all imported in one place |

Reference: MacIver and Donaldson, "Test-Case Reduction via Test-Case Generation" (ECOOP 2020).
"""
