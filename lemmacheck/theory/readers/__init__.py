"""Readers of formulas, graphs, classes and functions.

The files come from spreadsheets and other tools, so the readers are lenient, but they never drop possible
data silently. What is ambiguous raises `InputError` with its line, and what is skipped gets a `notice`.

    instances                the entry point for `check --instance`
    dimacs, matrix_market    formulas and graphs
    functions, pla           Boolean functions
    classes                  concept classes, from `tables` or `edge_lists`
    delimited, cells         the rows and cells of those two
"""
