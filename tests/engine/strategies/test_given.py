"""Taking over the call of a `@given` function."""

from hypothesis import given
from hypothesis import strategies as st
from in_process import checked

from lemmacheck.engine.strategies.given import intercept_given


def test_the_runner_of_a_test_method_is_its_instance(claim):
    class Tests:
        @given(st.runner())
        def method(self, runner):
            assert runner is self

    verdicts = []

    def search(call):
        claim.search(call.strategies)(call.as_check("method"))
        verdicts.append(checked(claim)["verdict"])

    with intercept_given(search):
        Tests().method()
    assert verdicts == ["holds"]
