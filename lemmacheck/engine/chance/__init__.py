"""Promises about chance: what a check returns to say that a rate, a mean or a distribution is right.

A promise holds a function of a random generator, and a statement about its outcomes. It is judged in one of
two ways: `statistical/` runs the function many times and tests the outcomes, and `exact/` enumerates every
outcome of the generator and adds up fractions.

Read in this order:

| module | job |
|---|---|
| `promises` | the four promises, and the validation of their parameters |
| `outcomes` | runs a promise's function, and checks the type of what it returns |
| `refutations` | the failures that both ways of judging raise |
| `statistical/`, `exact/` | the two ways of judging |
| `other_chance` | notices randomness that does not come from the generator that the function is given |
| `wording`, `comparing` | what a report says of a promise, and how it compares with a baseline |
"""
