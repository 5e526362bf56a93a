"""The samples that come in all three formats, and the game."""

from pathlib import Path

import pytest
from lxml import etree

import courteous
from tests.brml import SHIPPED_DTD

SAMPLES = Path(__file__).parent.parent / "samples"
EXPECTED = {
    "access/access": (
        "mayRead",
        """mayRead(ann, handbook). mayRead(ann, salaries). mayRead(bo, handbook). mayRead(dana, handbook).
        mayRead(dana, salaries). neg mayRead(bo, pipeline). neg mayRead(bo, salaries). neg mayRead(cy, handbook).
        neg mayRead(cy, pipeline). neg mayRead(cy, salaries). neg mayRead(dana, pipeline).""",
    ),
    "bookstore/discounts": ("toPay", "toPay(o1, 42.5). toPay(o2, 18.99). toPay(o3, 279.41). toPay(o4, 480)."),
    "lead-times/lead-times": (
        ["accepted", "tooLate"],
        "accepted(po2, increase). accepted(po4, delay). tooLate(po1, increase). tooLate(po3, reduce).",
    ),
    "refunds/refunds": (
        ["refund", "total"],
        "refund(r1, 59.9). refund(r2, 212.49). refund(r3, 0). refund(r4, 0). refund(r5, 59.9). total(332.29).",
    ),
}


def test_every_sample_in_brml_is_listed():
    assert {f"{path.parent.name}/{path.stem}" for path in SAMPLES.glob("*/*.brml")} == set(EXPECTED)


@pytest.mark.parametrize("format", ["clp", "kif", "brml"])
@pytest.mark.parametrize("name", EXPECTED)
def test_conclusions(name, format, engine):
    path, (show, expected), findings = SAMPLES / f"{name}.{format}", EXPECTED[name], []
    found = courteous.load(path).run(
        sorted(path.parent.glob("*.csv")), show=show, engine=engine, report=findings.append
    )
    assert str(found).split() == expected.split()
    assert (findings, list(found.conflicts)) == ([], [])


@pytest.mark.parametrize("name", EXPECTED)
def test_the_three_formats_hold_the_same_statements(name):
    clp, kif, brml = (set(courteous.load(SAMPLES / f"{name}.{format}").statements) for format in ("clp", "kif", "brml"))
    assert clp == kif == brml
    SHIPPED_DTD.assertValid(etree.parse(SAMPLES / f"{name}.brml"))


def test_a_game_is_played_to_its_end(engine):
    game = courteous.load(SAMPLES / "games/matches.gdl")
    state = game.run(show="init", engine=engine, report=str)["init"]
    for player, count in [("left", 2), ("right", 1), ("left", 2)]:
        move = (player, courteous.Compound("take", count))
        found = game.run({"true": state, "does": [move]}, engine=engine)
        assert move in found["legal"]
        assert "terminal" not in found
        state = found["next"]
    found = game.run({"true": state, "does": []}, engine=engine)
    assert "terminal" in found
    assert found["goal"] == [("left", 100), ("right", 0)]
