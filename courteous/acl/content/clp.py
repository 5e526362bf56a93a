"""Content in `.clp` syntax."""

from collections.abc import Sequence

from courteous.acl.content.language import CONTENT, Language, Names, Question
from courteous.compiler.errors import InputError
from courteous.compiler.source import Source
from courteous.compiler.syntax import clp_reader, clp_writer
from courteous.compiler.syntax.build import Node, claim
from courteous.compiler.syntax.tree import Formula, Literal, Ruleset, Term


def claimed(node: Node, names: Names) -> Node:
    return claim(node, *names) if names.predicates or names.functions else node


class Clp(Language):
    name = "clp"

    def read_statements(self, text: str, names: Names) -> Ruleset:
        try:
            ruleset = clp_reader.read_clp(Source(text, CONTENT))
        except InputError as error:
            try:  # a message's end ends its last statement
                ruleset = clp_reader.read_clp(Source(text + "\n.", CONTENT))
            except InputError:
                raise error from None
        return claimed(ruleset, names)

    def read_question(self, text: str, names: Names) -> Question:
        return Question(claimed(clp_reader.read_formula(Source(text, CONTENT)), names))

    def read_term(self, text: str, names: Names) -> Term:
        return claimed(clp_reader.read_term(Source(text, CONTENT)), names)

    def write_term(self, term: Term) -> str:
        return clp_writer.write_term(term)

    def write_sentences(self, formulas: Sequence[Formula]) -> str:
        return " ".join(
            f"{clp_writer.write_literal(each) if isinstance(each, Literal) else clp_writer.write_formula(each)}."
            for each in formulas
        )


LANGUAGE = Clp()
