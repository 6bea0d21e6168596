"""The enumeration of a function's runs gives each path once, in order of cost."""

import itertools

import pytest

from lemmacheck.engine.enumerator import ChoiceEnumerator, Diverged, Frontier, Replay


def runs_of(function, tree):
    while tree:
        yield function(tree.take())


def test_with_no_costs_the_paths_come_depth_first():
    runs = runs_of(lambda path: (path.choose(2), path.choose(3)), ChoiceEnumerator())
    assert list(runs) == list(itertools.product(range(2), range(3)))


def test_the_cheapest_paths_of_an_endless_tree_come_first():
    def rounds(path):
        return next(count for count in itertools.count() if path.choose(2) == 0)

    runs = runs_of(rounds, ChoiceEnumerator(lambda choice, option: 1))
    assert list(itertools.islice(runs, 4)) == [0, 1, 2, 3]


def test_a_postponed_path_is_taken_up_where_it_stopped():
    tree = ChoiceEnumerator()
    tree.take().choose(2)
    second = tree.take()
    assert second.choose(2) == 1
    second.postpone()
    assert list(runs_of(lambda path: (path.choose(2), path.choose(2)), tree)) == [(1, 0), (1, 1)]


@pytest.mark.parametrize("choices", [[3], [2, 2]])
def test_a_replay_notices_another_choice(choices):
    with pytest.raises(Diverged):
        list(map(Replay([(2, 1)]).choose, choices))


def test_the_groups_of_a_frontier_take_turns():
    frontier = Frontier("first")
    for item in ("a1", "a2", "a3", "b1"):
        frontier.add(item, 0, group=item[0])
    assert [frontier.take() for _ in range(5)] == ["first", "a3", "b1", "a2", "a1"]
    assert not frontier
