"""The search over the paths of a proof's function.

explorer            `explore`, which tries one method after another until there is an answer
path_search         follows each path, and asks z3 for values that break its conclusion
runner              runs the function once, in the interpreter or by Python itself
endings             how a run and a whole search ended
symbolic_unknowns   the `unknown` that hands out symbolic values
minimising          makes a counterexample small
enumeration         runs each input in turn, where there are few
all_sizes           what is different in a proof with invariants or sequences of any length
"""
