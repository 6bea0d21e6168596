"""Cases: the inputs of a check. A check gets exactly the values that were drawn or listed.

| module | job |
|---|---|
| `listed`, `drawn` | the two kinds of case; only a drawn one needs Hypothesis |
| `declared` | the cases that a check declares, and finding a stored case among them |
| `encoding` | a case as JSON, for reports |
| `redrawing` | a stored case whose strategies have changed |
"""
