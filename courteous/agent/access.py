"""Who a message is from, and how that is proved."""

from collections.abc import Mapping
from hashlib import sha256
from ipaddress import ip_address
from os import PathLike

from courteous.acl.message import Message
from courteous.agent.policy import ANONYMOUS, RefusedError
from courteous.compiler.errors import InputError
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.source import Place

TOKEN = "token"  # the parameter that carries one
_SHORTEST_TOKEN = 16
_LONGEST_NAME = 256
_MAKE_ONE = "python -c 'import secrets; print(secrets.token_hex(16))' makes one"


def claimed_name(message: Message) -> str:
    """Empty if it names nobody."""
    if message.sender:
        return message.sender.name
    return message.extras.get("name", "") if message.act == "register" else ""


def without_token(message: Message) -> Message:
    """A token is never stored, or passed on."""
    if TOKEN not in message.extras:
        return message
    return message._replace(extras={name: text for name, text in message.extras.items() if name != TOKEN})


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def read_tokens(path: str | PathLike[str]) -> dict[str, str]:
    """Each token's owner, from lines of `NAME TOKEN`. An error never shows the line."""
    owners: dict[str, str] = {}
    for number, line in enumerate(decode(read_bytes(path), str(path)).splitlines(), 1):
        words, at = line.split(), Place(str(path), number)
        if not words or words[0].startswith("#"):
            continue
        if len(words) != 2:
            raise InputError("expected a name and a token, with a space between them", at)
        if len(words[1]) < _SHORTEST_TOKEN:
            raise InputError(f"a token has at least {_SHORTEST_TOKEN} characters", at, _MAKE_ONE)
        if owners.setdefault(words[1], words[0]) != words[0]:
            raise InputError(f"{words[0]} has the same token as {owners[words[1]]}", at, _MAKE_ONE)
    if not owners:
        raise InputError("this file has no tokens", Place(str(path)), "write a line of NAME TOKEN for each agent")
    return owners


class Access:
    """Without tokens, an agent is whoever it says it is."""

    def __init__(self, owners: Mapping[str, str]) -> None:
        # Looking up a digest takes a time that says nothing about the token.
        self._owners = {_digest(token): name for token, name in owners.items()}
        self.needs_tokens = bool(owners)

    def identify(self, claimed: str, token: str) -> str:
        """The sender's name, which is empty if it gives none and needs none."""
        if not self.needs_tokens:
            if claimed.startswith(ANONYMOUS) or len(claimed) > _LONGEST_NAME:
                raise RefusedError(
                    f"a name has at most {_LONGEST_NAME} characters, and cannot start with `{ANONYMOUS}`"
                )
            return claimed
        if not token:
            raise RefusedError("this server needs a token", hint="send it as :token, or as :X-token in FIPA ACL")
        owner = self._owners.get(_digest(token))
        if owner is None or claimed not in ("", owner):
            raise RefusedError("this token is not valid" + " for this name" * bool(claimed))
        return owner


def _digest(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()
