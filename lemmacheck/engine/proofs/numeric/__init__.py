"""Symbolic numbers.

integers     ints as z3's integers or bit vectors, with their bounds
arithmetic   Python's operators on ints, bools, Fractions and numpy's ints
floats       IEEE 754 doubles
lookups      a symbolic index into a table
arrays       numpy arrays of ints
"""
