"""Proofs by symbolic execution.

Method. An interpreter runs a proof's function with symbolic values for its unknowns. A symbolic value holds a
term of z3's. Where the code branches on one, the path forks, and each side adds the condition or its negation
to its *path condition*. At the end of a path, z3 is asked for values that meet the path condition and break
the conclusion. If no path has any, the statement is proved.

    def clamp(x):               x is the variable X
        if x < 0:               the path forks on X < 0
            x = 0               ... and is merged again: x is ite(X < 0, 0, X)
        return x                z3 finds no X with ite(X < 0, 0, X) < 0, so clamp(x) >= 0

1. State merging. Twenty `if`s would make a million paths. So the paths through an `if`, a loop or a call are
   merged where they meet, if their states have the same shape. Otherwise they stay apart.
2. Re-execution. No state is copied. A waiting path is the trace of its decisions, and runs again from the
   start.
3. A real heap with undo. Lists, dicts and objects are Python's own, and only their leaves are symbolic, so
   aliases need no model. Each older object is saved before it changes, and put back after each path.
4. Models and concretisation. Compiled code cannot be interpreted. A model says what a built-in does to
   symbolic values. Without one, the values are concretised: each possible value gets a path. What would have
   too many, or could depend on chance or on the world outside, is refused, and the proof is inconclusive.
5. A check by Python itself. A counterexample counts only if the function fails on its plain values. Each path
   that z3 finds no fault on is also run once on plain values, and must end in the same way.
6. Induction. A loop or a recursion with an invariant or a contract is cut, and not unrolled.

Words. An *unknown* is an input that the proof asks for. A *plain* value is an ordinary, concrete one. The
*kind* of a symbolic value is the Python type that it stands for. A `Model` is z3's values for the variables.
A *model of a built-in* is our code. To *refuse* is to end a path with no verdict.

The parts, of which each imports only those before it. Start with `symbolic/path.py` and
`exploration/path_search.py`.

    refusals, unknowns   how a path ends early; the `unknown` that a proof's function is handed
    smt/                 z3's terms and queries, and the budget
    symbolic/            a path and its forks, symbolic values, undo, and merging
    numeric/             ints, Fractions, floats and numpy's arrays
    interpreter/         Python's statements and expressions, and the border with compiled code
    text/                str, bytes and `re`
    unbounded/           sequences of any length, quantifiers, invariants and contracts
    models/              the other built-in functions and methods
    exploration/         the search over paths
    from_strategies/     proofs of checks that are written as searches

Limits. A proof trusts z3, the interpreter and the models; `tools/random_programs.py` compares them with brute
force. It says nothing of memory or of the recursion limit. Built-in checks that use only bits are trusted,
and run on symbolic values without the interpreter, which is far quicker. The code calls these *circuits*.

References. King, "Symbolic Execution and Program Testing", CACM 1976. Torlak and Bodik, "A Lightweight
Symbolic Virtual Machine for Solver-Aided Host Languages", PLDI 2014. Baldoni et al., "A Survey of Symbolic
Execution Techniques", ACM Computing Surveys 2018.
"""
