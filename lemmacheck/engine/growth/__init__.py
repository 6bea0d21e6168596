"""Promises about time and memory: `measure()` and the evidence of the kind `growth`.

Counting: `rewriting` makes a function count its statements on the `meter`, and send its calls and operators
through `calls` and `operators`, which charge built-in work by the tables in `costs` and `array_costs`.
`functions` rewrites each function as it is reached, and `measuring` is the `with` block.

Judging: `families` are inputs that can be drawn at any size, `search` looks for the dearest at each size,
and `curves` decides whether their cost outgrows the bound.
"""
