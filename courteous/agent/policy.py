"""What the operator allows."""

from dataclasses import dataclass, field

from courteous.compiler.errors import InputError

DEFAULT_NAME = "courteous"
ANONYMOUS = "anonymous: "  # begins the name of an agent that has given none


def author_of(name: str) -> str:
    """Whose labels and definitions an agent's are. All those without a name are one author."""
    return ANONYMOUS if name.startswith(ANONYMOUS) else name


class RefusedError(InputError):
    """The message is understood, and the agent will not do it."""


class NotUnderstoodError(InputError):
    """The message or its content is malformed."""


@dataclass(frozen=True, slots=True)
class Bounds:
    message_bytes: int = 1 << 20
    queue_bytes: int = 16 << 20  # written to a connection, and not yet taken by it
    queue_messages: int = 10_000  # waiting for an agent that is away, or is reached by HTTP
    answers: int = 100_000  # to one question or subscription
    subscriptions: int = 100_000
    subscriptions_each: int = 20_000
    facts: int = 5_000_000  # that agents have stored, in all
    statements: int = 5_000  # rules and relations, in each ontology and for each sender
    agents: int = 10_000  # and ontologies, and open proposals
    connections: int = 1_000  # on each port

    @property
    def kept_bytes(self) -> int:
        """Of all messages for agents that are away, and again of all open proposals."""
        return 8 * self.queue_bytes


@dataclass(frozen=True, slots=True)
class Policy:
    name: str = ""  # without one, it answers to any name that no other agent has
    open: frozenset[str] = frozenset()  # the operator's predicates that senders may conclude
    terms: tuple[str, ...] = ()  # the predicates that a proposal consists of
    admins: frozenset[str] = frozenset()
    reasons: bool = False  # attach the explanation to each answer
    stream_end: str = "eos"
    bounds: Bounds = field(default_factory=Bounds)
    names_are_proved: bool = False  # by tokens, so that agents may trust what they are sent

    def __post_init__(self) -> None:
        if self.stream_end not in ("eos", "sorry"):
            raise InputError("a stream ends with eos or sorry")
