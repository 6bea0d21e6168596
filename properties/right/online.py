"""A right online learner with no hash table."""

from typing import Any

import numpy as np

from lemmacheck import alternative
from lemmacheck.impl.bits import Bits
from lemmacheck.properties.online.sparse import online_learner


@alternative(online_learner)
class Trie:
    """Keeps the ones in a trie of bytes, and predicts with booleans."""

    def __init__(self, inputs: int) -> None:
        self.root: dict[int, Any] = {}

    def predict(self, point: Bits) -> bool:
        node = self.root
        for byte in np.packbits(point).tolist():
            if byte not in node:
                return False
            node = node[byte]
        return True

    def update(self, point: Bits, label: int) -> None:
        node = self.root
        for byte in np.packbits(point).tolist() if label else ():
            node = node.setdefault(byte, {})
