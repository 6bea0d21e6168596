"""Promises about time and memory: `measure()` and the evidence of the kind `growth`.

| module | job |
|---|---|
| `measuring` | the block `with measure()` |
| `meter` | the counter, its limit, and the lines where the steps go |
| `functions`, `rewriting` | makes each function count its statements, once it is reached |
| `calls`, `operators` | what rewritten code calls, to charge for built-in operations |
| `costs`, `array_costs` | what those of Python and of numpy cost |
| `checking`, `trials` | a whole growth check, and one case of it |
| `listed`, `search` | the worst cost at each size, among listed cases and among drawn ones |
| `families`, `inputs`, `choosing` | patterns of input, and drawing one at any size |
| `curves`, `plot` | whether the cost outgrows the bound, and the picture of it |
"""
