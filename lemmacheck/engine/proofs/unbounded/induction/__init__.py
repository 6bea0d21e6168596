"""Induction over the rounds of a loop, and over recursive calls. In the order in which to read it:

specifications   the user's invariants and contracts, as formulas
aliases          whether a list has another name
loop_state       all that a loop can change, made unknown
counters         guesses at the bounds of a loop's counters
invariants       the proof of a loop
environment      all that a function can read besides its arguments
call_symbols     calls as applications of function symbols, and the induction hypothesis
contracts        the proof of a contract
"""
