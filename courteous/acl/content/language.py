"""What the agent needs of a content language."""

from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from typing import NamedTuple

from courteous.compiler.runtime.values import LIST, String
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import Formula, Literal, Naf, Predicate, Rule, Ruleset, Term

CONTENT = "<content>"  # what errors call a message's content


class Names(NamedTuple):
    """The built-ins' names that mean something else to this sender."""

    predicates: Container[Predicate] = ()
    functions: Container[str] = ()


class Question(NamedTuple):
    formula: Formula
    aspect: Formula | Term | None = None  # what each answer shows, if not the whole formula
    selector: str = ""  # FIPA-SL's iota, any or all
    text: str = ""  # FIPA-SL repeats the question in its answer


class Language(ABC):
    name: str
    has_symbols = True  # False if its users' tools do not tell a symbol from a string

    @abstractmethod
    def read_statements(self, text: str, names: Names) -> Ruleset: ...

    @abstractmethod
    def read_question(self, text: str, names: Names) -> Question: ...

    @abstractmethod
    def read_term(self, text: str, names: Names) -> Term: ...

    @abstractmethod
    def write_term(self, term: Term) -> str: ...

    @abstractmethod
    def write_sentences(self, formulas: Sequence[Formula]) -> str:
        """Content which says that each of one or more formulas holds."""

    def write_list(self, items: Sequence[Formula | Term]) -> str:
        return self.write_term((LIST, *map(as_term, items)))

    def write_truth(self, question: Question, holds: bool) -> str:
        return self.write_sentences([question.formula if holds else Naf(question.formula)])

    def write_answers(self, question: Question, answers: Sequence[Formula | Term]) -> str:
        """The content of an `inform` that gives every answer."""
        sentences = [answer for answer in answers if isinstance(answer, Formula)]
        if question.aspect is not None and not isinstance(question.aspect, Formula):
            return self.write_list(answers)
        return self.write_sentences(sentences or [Naf(question.formula)])

    def write(self, answer: Formula | Term) -> str:
        return self.write_sentences([answer]) if isinstance(answer, Formula) else self.write_term(answer)


def as_term(item: Formula | Term) -> Term:
    """A sentence as data, for a language whose lists cannot hold sentences."""
    if isinstance(item, Literal):
        atom = (item.predicate.name, *item.args) if item.args else item.predicate.name
        return ("neg", atom) if item.predicate.neg else atom
    return String(write_formula(item)) if isinstance(item, Formula) else item


def as_facts(formulas: Sequence[Formula]) -> Ruleset | None:
    """None unless each is a literal."""
    facts = tuple(Rule((formula,)) for formula in formulas if isinstance(formula, Literal))
    return facts if len(facts) == len(formulas) else None
