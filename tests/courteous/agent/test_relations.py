import random

from courteous.agent.relations import FEW_ROWS, Relation, subjects
from tests.courteous.agent.support import Talk


def test_the_index_of_subjects_follows_changes_while_it_is_built():
    chance = random.Random(0)

    def row():
        return chance.randrange(50), ("f", chance.randrange(50), chance.randrange(50))

    rows = Relation(row() for _ in range(4 * FEW_ROWS))
    answers = []
    for _ in range(12):
        subject = chance.randrange(50)
        answers.append(found := rows.about(subject))
        assert found is None or found == {each for each in rows if subject in subjects(each)}
        for each in chance.sample(sorted(rows), 300):
            rows.delete(each)
            rows.insert(row())
        rows.delete(row())
    assert answers[0] is None and answers[-1]


def test_ask_about_follows_inserts_and_deletes():
    talk = Talk("owns(ann, ink).", open=["owns"])
    assert talk("ask-about", "ink") == ["reply (listof (owns ann ink))"]
    talk("insert", "(and (owns bo (box ink)) (owns cy ink))")
    assert "(owns cy ink)" in talk("ask-about", "ink")[0]
    talk("delete", "(owns cy ink)")
    assert talk("ask-about", "ink") == ["reply (listof (owns ann ink) (owns bo (box ink)))"]


def test_slow_questions_share_one_copy_until_the_rows_change():
    rows = Relation([(1, "a")])
    before = rows.fixed()
    assert rows.fixed() is before and before.indexed((0,)) is before.fixed().indexed((0,))
    rows.insert((2, "b"))
    assert rows.fixed().indexed((0,)).keys() == {1, 2}
    rows.delete((1, "a"))
    assert rows.fixed() == {(2, "b")} and before == {(1, "a")}
