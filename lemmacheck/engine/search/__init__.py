"""The search for a counterexample: a coverage-guided fuzzer over the claim's own strategies.

Method. A case is a tree of choices (see `engine.strategies`), so every mutation of one is again a case that
the strategy can draw. The search has three stages. The first two depend on the seed alone.

1. Cases drawn at random (`fuzzer`).
2. Long inputs, and several numbers at their largest (`long_inputs`).
3. Cases that follow the code (`guided`), for as long as `effort` allows. A case that takes a new branch, or
   takes one a new number of times, joins the `corpus`, and is mutated. For each comparison that has not yet
   come out both ways, the case that came nearest is kept. Its operands are copied into the input, or solved
   for. A long search keeps its corpus on disk (`saved_corpus`).

A failure is run again on the code as it is written, and then shrunk (`shrinking`). The stages stand on two
folders: `feedback` instruments the code and measures each case, and `inputs` makes and edits cases.

Limits. Compiled code, and code that `exec` made, gives no feedback. A comparison behind a hash is not solved.
Effort is counted in cases and steps; the clock steps in only where time goes into code that is not counted.

References. The corpus and its buckets of counts are AFL's. Copying operands is from Aschermann et al.,
"REDQUEEN" (NDSS 2019). Branch distance is from Korel, "Automated Software Test Data Generation" (1990).
Fuzzing a generator's choices is from Padhye et al., "Semantic Fuzzing with Zest" (ISSTA 2019).
"""
