"""Content in BRML. A question is a condition, such as an `<fcliteral>`, or a ruleset of one fact with variables."""

from collections.abc import Sequence

from lxml import etree

from courteous.acl.content.clp import claimed
from courteous.acl.content.language import CONTENT, Language, Names, Question, as_facts
from courteous.compiler.syntax import brml_reader, brml_writer
from courteous.compiler.syntax.brml_conditions import ConditionReader
from courteous.compiler.syntax.build import condition
from courteous.compiler.syntax.tree import TRUE, Formula, Rule, Ruleset, Term, conjoin
from courteous.compiler.syntax.xml import Document, Element, tag


class Brml(Language):
    name = "brml"

    def read_statements(self, text: str, names: Names) -> Ruleset:
        document = Document(text, CONTENT)
        return claimed(brml_reader.read_sentences(document, document.root), names)

    def read_question(self, text: str, names: Names) -> Question:
        document = Document(text, CONTENT)
        if tag(document.root) not in ("clp", "brml", "erule"):
            return Question(claimed(brml_reader.read_formula(document, document.root), names))
        match brml_reader.read_sentences(document, document.root):
            case (Rule(heads, body),) if body == TRUE:
                return Question(claimed(conjoin(*map(condition, heads)), names))
        raise document.error(document.root, "a question is one condition, or one rule without a body")

    def read_term(self, text: str, names: Names) -> Term:
        document = Document(text, CONTENT)
        return claimed(ConditionReader(document).term(document.root), names)

    def write_term(self, term: Term) -> str:
        return _text(brml_writer.term_element(term))

    def write_sentences(self, formulas: Sequence[Formula]) -> str:
        facts = as_facts(formulas)
        return _text(brml_writer.ruleset_element(facts) if facts else brml_writer.formula_element(conjoin(*formulas)))


def _text(element: Element) -> str:
    return etree.tostring(element, encoding="unicode")


LANGUAGE = Brml()
