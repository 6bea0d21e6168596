"""A user's existing Hypothesis tests, as claims.

Method. A worker configures pytest and collects, once. To check a claim it has pytest run that test as usual,
with its fixtures, marks and plugins. When the test reaches a `@given` function or a state machine, our search
runs in place of Hypothesis's (`engine/strategies/given.py`). So the test is never edited or taken apart.

Read `detection` (which tests count), then `pytest_session`, then `pytest_claim`.

Limits. Each worker has a session of its own, as under pytest-xdist, and one that crashes tears down no
fixture. A test that calls Hypothesis only through a helper in another module is not recognised.
"""
