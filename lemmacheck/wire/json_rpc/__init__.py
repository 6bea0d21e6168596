"""JSON-RPC 2.0 with a program in any language. docs/other-languages.md specifies the protocol.

    messages.py         lines of JSON-RPC, and what it means if a program writes something else
    connection.py       calls, with the functions that each side lends to the other
    values.py           Python's values as JSON, and back
    bit_matrices.py     a faster way for large matrices of bits
    large_integers.py   whether a failure is only the rounding of the program's JSON reader

Limits: no batches.
Reference: https://www.jsonrpc.org/specification
"""
