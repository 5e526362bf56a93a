"""The labelling algorithm against the definitions, on random graphs."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from courteous.bdi.ctl import Labelling, Model
from courteous.bdi.graph import Situation
from courteous.bdi.tree import Doing, Modal

P, Q = Doing("p", None, None), Doing("q", None, None)
UNARY = ["not", "believes", "AX", "EX", "AF", "EF", "AG", "EG"]
BINARY = ["and", "or", "iff", "AU", "EU"]
claims = st.recursive(
    st.sampled_from([P, Q]),
    lambda inner: (
        st.builds(Modal, st.sampled_from(UNARY), st.tuples(inner))
        | st.builds(Modal, st.sampled_from(BINARY), st.tuples(inner, inner))
    ),
    max_leaves=4,
)


class Structure:
    """As much of a graph as the checker looks at. Each state is its own mind."""

    def __init__(self, successors, alternatives, labels):
        self.successors = successors
        self.alternatives = dict(enumerate(alternatives))
        self.situations = [Situation(None, state) for state in range(len(successors))]
        self.labels = labels

    def __len__(self):
        return len(self.successors)

    def __repr__(self):
        return repr(vars(self))

    def lassos(self, path):
        """Every path, up to its first repeated state. If any path has one of CTL's forms, one of these has."""
        for following in self.successors[path[-1]]:
            yield from [(*path, following)] if following in path else self.lassos((*path, following))

    def holds(self, claim, state):
        if isinstance(claim, Doing):
            return state in self.labels[claim.kind]
        operator, first, last = claim.operator, claim.operands[0], claim.operands[-1]
        if operator == "believes":
            return all(self.holds(first, other) for other in self.alternatives[state])
        if operator[0] not in "AE":
            left, right = self.holds(first, state), self.holds(last, state)
            return {"not": not left, "and": left and right, "or": left or right, "iff": left == right}[operator]
        before, after = ({each for each in range(len(self)) if self.holds(part, each)} for part in (first, last))
        found = (on_path(operator[1], path, before, after) for path in self.lassos((state,)))
        return all(found) if operator[0] == "A" else any(found)


def on_path(operator, path, before, after):
    if operator == "X":
        return path[1] in after
    if operator == "G":
        return after.issuperset(path)
    return any(state in after and (operator == "F" or before.issuperset(path[:n])) for n, state in enumerate(path))


@st.composite
def structures(draw):
    size = draw(st.integers(1, 6))
    state = st.integers(0, size - 1)
    relation = st.lists(st.lists(state, min_size=1, max_size=3, unique=True), min_size=size, max_size=size)
    return Structure(draw(relation), draw(relation), {name: draw(st.sets(state)) for name in "pq"})


def labelling_of(structure):
    return Labelling(Model(structure), lambda atom: structure.labels[atom.kind])


def temporal_depth(claim):
    return 0 if isinstance(claim, Doing) else 1 + max(map(temporal_depth, claim.operands))


@given(structures(), claims.filter(lambda claim: temporal_depth(claim) < 5))
def test_labelling_agrees_with_the_definitions(structure, claim):
    assert labelling_of(structure)[claim] == {state for state in range(len(structure)) if structure.holds(claim, state)}


@given(structures(), claims)
def test_an_explanation_is_a_path_of_the_graph(structure, claim):
    labelling = labelling_of(structure)
    for start in range(len(structure)):
        states, loop, supposed = labelling.explain(claim, start)
        assert states[0] == start
        for position, (here, there) in enumerate(pairwise(states), 1):
            assert there in (structure.alternatives if position in supposed else structure.successors)[here]
        assert loop is None or states[loop] in structure.successors[states[-1]]


@given(structures(), st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=2))
def test_fair_loops_agree_with_the_fixed_point(structure, fair):
    model, within = Model(structure, fair), structure.labels["p"]
    expected = set(within)
    for _ in range(len(structure)):  # Emerson and Lei: from each state, a step and then a way to each fair set
        ways = [model.until(within, expected & wanted, False) for wanted in fair]
        expected = {each for each in within if not any(way.isdisjoint(structure.successors[each]) for way in ways)}
    assert model.always(within) == expected
    for start in expected:
        states, loop, _ = model.lasso(start, expected)
        assert states[0] == start and within.issuperset(states)
        assert all(there in structure.successors[here] for here, there in pairwise((*states, states[loop])))
        assert not any(wanted.isdisjoint(states[loop:]) for wanted in fair)


@given(structures())
def test_one_path_is_enough_to_refute_a_or_to_show_e(structure):
    labelling, (p, q) = labelling_of(structure), structure.labels.values()
    all_claims = [Modal(a + t, (P, Q) if t == "U" else (Q,)) for a in "AE" for t in "XFGU"]
    for claim in all_claims:
        for start in range(len(structure)):
            truth = structure.holds(claim, start)
            assert truth == (start in labelling[claim])
            if truth == (claim.operator[0] == "E"):
                states, loop, _ = labelling.explain(claim, start)
                assert on_path(claim.operator[1], states, p, q) == truth
                if claim.operator in ("AF", "EG"):
                    assert loop is not None
                elif loop is None:  # then no continuation could change the verdict
                    rests = structure.lassos((states[-1],))
                    assert all(on_path(claim.operator[1], states + rest[1:], p, q) == truth for rest in rests)
