"""Content in KIF."""

from collections.abc import Sequence

from courteous.acl.content.language import CONTENT, Language, Names, Question
from courteous.compiler.source import Source
from courteous.compiler.syntax import kif_reader, kif_writer
from courteous.compiler.syntax.tree import Formula, Literal, Ruleset, Term


class Kif(Language):
    name = "kif"

    def read_statements(self, text: str, names: Names) -> Ruleset:
        return kif_reader.read_sentences(Source(text, CONTENT), *names)

    def read_question(self, text: str, names: Names) -> Question:
        return Question(kif_reader.read_formula(Source(text, CONTENT), *names))

    def read_term(self, text: str, names: Names) -> Term:
        return kif_reader.read_term(Source(text, CONTENT), *names)

    def write_term(self, term: Term) -> str:
        return kif_writer.write_term(term)

    def write(self, answer: Formula | Term) -> str:
        """A literal is written as it would be stated, and any other sentence as it would be asked."""
        if isinstance(answer, Formula):
            return kif_writer.write_formula(answer, query=not isinstance(answer, Literal))
        return kif_writer.write_term(answer)

    def write_sentences(self, formulas: Sequence[Formula]) -> str:
        return self.write(formulas[0]) if len(formulas) == 1 else f"(and {' '.join(map(self.write, formulas))})"

    def write_list(self, items: Sequence[Formula | Term]) -> str:
        return f"({' '.join(['listof', *map(self.write, items)])})"


LANGUAGE = Kif()
