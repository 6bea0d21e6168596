"""What the search learns from the code as it runs: the blocks that ran, and what was compared.

| module | job |
|---|---|
| `probes` | rewrites a function so that it counts its blocks and reports its comparisons |
| `comparisons`, `distances` | how near each comparison has come to going the other way |
| `coverage_map` | which blocks have run how often, and so whether a case reached something new |
| `coverage` | runs each case, finds the functions to instrument, and confirms failures without probes |
| `clock` | CPU time, for code whose steps are not counted |
"""
