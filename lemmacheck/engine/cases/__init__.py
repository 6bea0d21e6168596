"""Cases: the inputs of a check. A check gets exactly the values that were drawn or listed.

| module | job |
|---|---|
| `listed`, `drawn` | the two kinds of case; only `drawn` imports Hypothesis |
| `supply` | the cases that a check declares, and finding a stored one among them |
| `redrawing` | a stored case whose strategies have changed |
| `copies` | fresh containers for each call |
| `encoding` | a case as JSON, for reports |
"""
