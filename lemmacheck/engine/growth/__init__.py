"""Promises about time and memory: whether a cost outgrows its bound as the input grows.

Method. Run the check on inputs of doubling size, and count its steps or its memory. With strategies, search
each size for the costliest input, among families of regular inputs that can be drawn at any size. Then judge
whether cost ÷ bound levels off. Effort is counted in steps, never in seconds, so a seed gives one verdict.

Limits. A factor of log n is too slow to see, nothing is known past the largest size, and the search can miss
the worst case.

References. Lemieux, Padhye, Sen and Song, "PerfFuzz" (ISSTA 2018). Wei, Chen, Feng, Ferles and Dillig,
"Singularity: Pattern Fuzzing for Worst Case Complexity" (FSE 2018), who also search for patterns that scale.

`checking/growth_run.py` drives a check. Read the rest in this order:

| module | job |
|---|---|
| `counting/` | counts steps and memory, also for `measure()` in other checks |
| `measuring` | the size, the bound and the cost of one case |
| `curves` | whether the costs outgrow the bound |
| `listed` | runs the cases that a check lists |
| `sizes`, `worst_case` | for strategies: which size comes next, and the search at one size |
| `families`, `chooser`, `scaling` | patterns of input, and drawing one at a given size |
| `evidence` | what a report gets |
"""
