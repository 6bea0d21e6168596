from contextlib import suppress

import idna
from hypothesis import strategies as st

from lemmacheck import Claim

claim = Claim("idna.joiners", "The joiners of a label are checked in linear time")
labels = st.text("\N{ARABIC LETTER BEH}\N{ZERO WIDTH NON-JOINER}", min_size=1)


@claim.growth({"label": labels}, size=lambda label: len(label), steps=lambda n: n, scope="letters, joiners")
def is_linear(label):
    with suppress(idna.IDNAError):
        idna.encode(label)
