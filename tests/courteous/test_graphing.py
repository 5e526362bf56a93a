import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

import courteous
from courteous.drawing import Edge, Graph, Node
from courteous.graphing import graph
from tests.conftest import require
from tests.rulesets import cases

RULES = courteous.parse("""
input order(id).
<ok> ships(?O) <- order(?O) and naf held(?O).
<block> neg ships(?O) <- embargoed(?O).
<rush> ships(?O) <- urgent(?O).
priority block > ok.
overrides(rush, block) <- peace.
mutex ships(?O) and stored(?O) given full.
total(count(?O for order(?O))).
""")
MARKUP = '<b>"a" & \\N `x` %% #1; |y|</b>'


def arrows(drawn):
    name = {key: node.label.split("\n")[0] for key, node in drawn.nodes.items()}
    return {(name[edge.source], edge.label, name[edge.target]) for edge in drawn.edges}


def svg_texts(drawn):
    require(shutil.which("dot"), "Graphviz is missing")
    return [each.text for each in ElementTree.fromstring(drawn.draw("svg")).iterfind(".//{*}text")]


def test_dependencies_conflicts_and_priorities():
    assert arrows(graph(RULES)) >= {
        ("order/1", "", "<ok>"),
        ("held/1", "naf", "<ok>"),
        ("<ok>", "", "ships/1"),
        ("ships/1", "conflict", "neg ships/1"),
        ("ships/1", "mutex", "stored/1"),
        ("full/0", "given", "ships/1"),
        ("<block>", "beats", "<ok>"),
        ("<rush>", "may beat", "<block>"),
        ("order/1", "count", "total(count(?O for order(?O)))"),
    }


def test_show_keeps_what_a_predicate_depends_on():
    assert {node.label for node in graph(RULES, ["total"]).nodes.values()} == {
        "order/1",
        "total(count(?O for order(?O)))",
        "total/1",
    }
    assert {"embargoed/1", "peace/0"} <= {node.label for node in graph(RULES, ["ships"]).nodes.values()}
    with pytest.raises(courteous.InputError, match="did you mean ships"):
        graph(RULES, ["ship"])


@settings(max_examples=15)
@given(cases)
def test_graphviz_draws_any_ruleset(case):
    drawn = graph(courteous.parse(case.text))
    assert set(svg_texts(drawn)) >= {line for node in drawn.nodes.values() for line in node.label.split("\n")}


def test_labels_stay_text():
    drawn = Graph(nodes={1: Node(MARKUP), 2: Node("b")}, edges=[Edge(1, 2, MARKUP)])
    assert svg_texts(drawn).count(MARKUP) == 2
    label = drawn.draw("mermaid").splitlines()[1].removeprefix('  n1["').removesuffix('"]:::grey')
    assert not set(label) & set('<>"&`%|\\')


def test_svg_without_graphviz_says_what_to_do(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(courteous.EngineError, match="install Graphviz"):
        graph(RULES).draw("svg")
