"""Models of the functions and methods on symbolic strings. To import this registers them.

searching    `find`, `count`, `startswith`, `replace` and their like
splitting    `strip`, `partition`, `split` and `join`
characters   `isalpha`, `lower`, `translate` and their like
padding      `center`, `zfill`, `expandtabs` and their like
numerals     `ord`, `chr`, `int`, and the digits of an int
formatting   `str`, `repr` and `format`
templates    `str.format` and `%`
encodings    `encode`, `decode`, hexadecimal and base 64
bytearrays   making bytes, and changing a `bytearray`
int_bytes    ints as bytes: `to_bytes` and `struct`
regex        the module `re`, on top of `backtracking`
os_path      the compiled helpers of `os.path`
"""

from lemmacheck.engine.proofs.text.models import (  # noqa: F401
    bytearrays,
    characters,
    encodings,
    formatting,
    int_bytes,
    numerals,
    os_path,
    padding,
    regex,
    searching,
    splitting,
    templates,
)
