"""galois's BCH codes in the role `code`: lemmacheck check --impl code=examples/galois_bch.py:code"""

from functools import cache
from types import SimpleNamespace

import galois
import numba

numba.set_num_threads(1)  # on single words galois's threads only wait for each other

# galois compiles for seconds for each field, so messages share two codes, which it shortens to fit.
LENGTHS = {16: 63, 131: 255}
bch = cache(lambda k: galois.BCH(LENGTHS[k], k))


def code(message_bits):
    if message_bits > max(LENGTHS):
        raise NotImplementedError
    full = bch(min(k for k in LENGTHS if k >= message_bits))

    def decode(word):
        message, errors = full.decode(word, return_errors=True)
        return None if errors < 0 else message

    length = full.n - full.k + message_bits
    return SimpleNamespace(length=length, radius=full.t, encode=full.encode, decode=decode)
