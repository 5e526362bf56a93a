import pytest

import courteous

ONTOLOGY = """\
(man al)
(=> (man ?x) (mortal ?x))
(=> (man ?x) (exists (?y) (mother ?x ?y)))
(=> (man ?x) (not (likes ?x ?y)))
(=> (man ?x) (not (likes ?x al)) (lonely ?x))
(=> (p @row) (q @row))
"""


def test_what_cannot_run_is_skipped_with_its_reason(tmp_path):
    (tmp_path / "people.kif").write_text(ONTOLOGY)
    with pytest.raises(courteous.InputError):
        courteous.load(tmp_path / "people.kif")
    rules = courteous.load(tmp_path / "people.kif", skip_unsupported=True)
    assert sorted(reason.place.line for reason in rules.skipped) == [3, 4, 5, 6]
    assert str(rules.run(engine="python")) == "mortal(al).\n"


@pytest.mark.parametrize(("name", "text"), [("own.clp", "p(?X)."), ("broken.kif", "(defrule a)")])
def test_other_mistakes_are_never_skipped(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(courteous.InputError):
        courteous.load(tmp_path / name, skip_unsupported=True).run(engine="python")
