"""The built-in claims. Each checks code of `impl` against a lemma of `spec`.

The claim `TOPIC.NAME` is in `TOPIC/NAME.py`. The other files of a topic hold what its claims share, and
`generators/` holds what several topics share. `wrong/` has known-wrong implementations that the claims must
refute, and `right/` has other correct ones that they must accept.

`cert/uniform_trivial.py` is a short claim to start with. docs/methods/architecture.md has the steps for
adding one.
"""
