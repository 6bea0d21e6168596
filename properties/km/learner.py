"""The built-in learner's parts, and the strategies for small runs of it."""

from hypothesis import strategies as st

from lemmacheck import part
from lemmacheck.impl import km
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.generators import targets
from lemmacheck.properties.km.cases import seeds

run, learn, expansion = part(km.run), part(km.learn), part(Expansion)
SMALL_RUNS = {
    "target": targets.tables(3) | targets.trees(4, 5),
    "theta": st.sampled_from(["1", "1/2", "2/3", "1/4", "3/2"]),
    "m": st.integers(1, 18),
    "seed": seeds,
}
