"""Counts the steps and the memory of running code, with no clock.

Method. A function's source is rewritten so that each statement takes a tick from the meter, and each call
and operator goes through a hook. A hook charges a built-in operation for the items that it touches. If it
meets a Python function or a class, it rewrites that too, so counting spreads to all the code that a block
reaches. When the block ends, the original code is put back. Memory is what `tracemalloc` sees.

Limits. Code with no source, and compiled code with no cost rule, is not counted, but it is named. The rules
model CPython's data structures, and not its caches or its constant factors.

There are two ways in: `blocks` has `measure()`, and `metered` runs a growth check's function under a limit.
Read the rest in this order:

| module | job |
|---|---|
| `meter` | the one object that counted code writes to |
| `functions` | which functions are rewritten just now |
| `rewriting` | the transformer |
| `calls`, `operators` | the hooks |
| `costs` | what Python's built-in operations cost |
| `nested_costs`, `regex_costs`, `array_costs` | the same for comparing and hashing, for `re`, and for numpy |
"""
