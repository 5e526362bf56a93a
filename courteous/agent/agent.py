"""The agent: it takes messages from peers, and hands what it has to say to the post."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from courteous.acl.message import FIPA_ACTS, AgentId, Malformed, Message
from courteous.agent import asking, bidding, shortcut, stating, subscribing
from courteous.agent.files import Files
from courteous.agent.knowledge import Change, Knowledge
from courteous.agent.policy import ANONYMOUS, DEFAULT_NAME, NotUnderstoodError, Policy, RefusedError
from courteous.agent.post import Collector, Peer, Post
from courteous.agent.proposals import Proposals
from courteous.agent.reasoner import Reasoner
from courteous.agent.request import Request
from courteous.agent.resident import Resident
from courteous.agent.router import Router
from courteous.agent.runner import Runner
from courteous.compiler.errors import CourteousError, InputError, LimitError, diagnostic, did_you_mean
from courteous.settings import Settings, ignore

if TYPE_CHECKING:
    from courteous.agent.store import Store


async def _say_nothing(request: Request) -> None:
    """An answer needs none."""


async def _acknowledge(request: Request) -> None:
    request.acknowledge()


async def _decline(request: Request) -> None:
    raise RefusedError(f"this agent does not {request.message.act}", hint="address the message to its receiver")


async def _unregister(request: Request) -> None:
    agent, name = request.agent, request.message.extras.get("name") or request.who
    if name != request.who and not request.is_admin:
        raise RefusedError("only an agent named with --admin may unregister another")
    if name != request.who and not (agent.post.knows(name) or agent.router.of(name)):
        raise RefusedError(f"no agent is registered as {name}")
    agent.forget(name)
    request.acknowledge()
    if peer := agent.post.peers.get(name):
        agent.post.leave(peer)
        peer.close()
    agent.post.absent.pop(name, None)
    agent.post.remote.pop(name, None)


async def _achieve(request: Request) -> None:
    """And `unachieve`. The agent can bring about a sentence in its knowledge, or that an agent is gone."""
    undo, act = request.message.act == "unachieve", subscribing.inner_act(request.message.content)
    if act == ("register" if undo else "unregister"):
        await _unregister(request.inner(request.message.content))
    elif act or request.message.language.lower() == "kqml":
        raise RefusedError("only an agent can register itself, and no other message can be achieved")
    else:
        await (stating.delete if undo else stating.insert)(request)


HANDLERS: dict[str, Callable[[Request], Awaitable[None]]] = {
    "ask-if": asking.ask_if,
    "ask-one": asking.ask_one,
    "ask-all": asking.ask_all,
    "ask-about": asking.ask_about,
    "stream-all": asking.stream_all,
    "stream-about": asking.stream_about,
    "evaluate": asking.evaluate,
    "insert": stating.insert,
    "delete": stating.delete,
    "disconfirm": stating.disconfirm,
    "request": subscribing.request_action,
    "cfp": bidding.call_for_proposals,
    "propose": bidding.counter_proposal,
    "accept-proposal": bidding.accept_proposal,
    "reject-proposal": bidding.reject_proposal,
    "unregister": _unregister,
    **dict.fromkeys(["query-if", "inform-if"], asking.query_if),
    **dict.fromkeys(["query-ref", "inform-ref"], asking.query_ref),
    **dict.fromkeys(["inform", "confirm"], stating.inform),
    **dict.fromkeys(["tell", "untell"], stating.tell),
    **dict.fromkeys(["subscribe", "monitor", "request-when", "request-whenever"], subscribing.subscribe),
    **dict.fromkeys(["cancel", "deny"], subscribing.cancel),
    **dict.fromkeys(["achieve", "unachieve"], _achieve),
    **dict.fromkeys(["register", "ping"], _acknowledge),
    **dict.fromkeys(["propagate", "proxy"], _decline),
    **dict.fromkeys("agree refuse failure not-understood reply sorry error eos".split(), _say_nothing),
}
assert HANDLERS.keys() >= FIPA_ACTS


class Agent:
    def __init__(
        self,
        files: Mapping[str, Files],
        policy: Policy,
        settings: Settings,
        runner: Runner | None = None,
        store: Store | None = None,
    ) -> None:
        self.policy = policy
        self.identity = AgentId(policy.name or DEFAULT_NAME)
        self.runner = runner or Runner()
        self.knowledge = Knowledge(files, policy, store)
        self.reasoner = Reasoner(self.knowledge, settings, self.runner)
        self._shortcut = shortcut.Shortcut(self.reasoner)
        self.post = Post(policy.bounds, self.runner, store)
        self.router = Router(self)
        self.proposals = Proposals(policy.bounds, store)
        self.received = 0
        self.residents: list[str] = []

    async def start(self, residents: Iterable[Resident] = (), overhear: Callable[[Message], None] = ignore) -> None:
        """Take up the stored subscriptions, and start the residents. `overhear` takes each message to one."""
        store = self.knowledge.store
        for number, owner, message in store.subscriptions() if store else ():
            self.post.absent.keep(owner, True)
            request = Request(self, message, owner, None)
            try:
                self.router.add(subscription := await subscribing.read_subscription(request), number)
                # A request-when that is still stored is not done yet, and its condition may have come to hold.
                await subscription.refresh(quietly=message.act != "request-when")
            except CourteousError as error:
                self.router.remove([each for each in self.router.of(owner) if each.number == number])
                store.remove_subscriptions([number]) if store else None
                request.fail(error)
        guests = [_Resident(self, resident, overhear) for resident in residents]
        for guest in guests:
            if guest.name in self.post.peers or guest.name == self.identity.name:
                raise InputError(f"two agents are named {guest.name}")
            self.post.join(guest)
            self.residents.append(guest.name)
        for guest in guests:
            self.runner.queue(guest.name, partial(guest.act, guest.resident.start))
        self.runner.start()

    async def receive(self, message: Message | Malformed, peer: Peer) -> None:
        """Whoever calls this has made sure that the message comes from `peer`."""
        self.received += 1
        if self.policy.names_are_proved:
            message = self._without_forgery(message, peer)
        if isinstance(message, Malformed):
            error = message.error
            refusal = error if isinstance(error, RefusedError) else NotUnderstoodError.of(error.diagnostics)
            Request(self, self._addressed(message.partial, peer), peer.name, peer).fail(refusal)
            return
        message = self._addressed(message, peer)
        for receiver in dict.fromkeys(message.receivers) if len(message.receivers) > 1 else message.receivers:
            name = receiver.name
            if name == self.identity.name or not (self.policy.name or self.post.knows(name)):
                own = message if message.receivers[0] == receiver else message._replace(receivers=(receiver,))
                await self.perform(Request(self, own, peer.name, peer))
            else:
                try:
                    self._forward(message, receiver, peer)
                except CourteousError as error:
                    Request(self, message._replace(receivers=(self.identity,)), peer.name, peer).fail(error)
        self.runner.start()

    def _without_forgery(self, message: Message | Malformed, peer: Peer) -> Message | Malformed:
        """A sender can make an answer say anything, and with :reply-to another agent would take that for our word."""
        said = message.partial if isinstance(message, Malformed) else message
        if all(each.name == peer.name for each in said.reply_to) or peer.name in self.policy.admins:
            return message
        refusal = RefusedError("only an agent named with --admin may have its answers sent to another with :reply-to")
        return Malformed(message.error if isinstance(message, Malformed) else refusal, said._replace(reply_to=()))

    def _forward(self, message: Message, receiver: AgentId, peer: Peer) -> None:
        name, post = receiver.name, self.post
        if not message.sender:
            raise RefusedError(f"a message to {name[:80]} needs a :sender, so that it can be answered")
        if post.deliver(message, receiver):
            return
        # A resident's answer waits for a sender that has left, as one over HTTP soon does.
        if not (isinstance(peer, _Resident) and post.knows(name) and post.hold(name, message)):
            raise InputError(f"no agent named {name[:80]} is connected")

    def _addressed(self, message: Message, peer: Peer) -> Message:
        if not message.receivers:
            message = message._replace(receivers=(self.identity,))
        if not message.sender and not peer.name.startswith(ANONYMOUS):
            message = message._replace(sender=AgentId(peer.name))
        return message

    async def perform(self, request: Request) -> None:
        act = request.message.act
        try:
            if act not in HANDLERS:
                raise NotUnderstoodError(f"the act {act[:40]} is not known", hint=did_you_mean(act, HANDLERS))
            if not (act in shortcut.ACTS and await self._shortcut.answer(request)):
                await HANDLERS[act](request)
        except CourteousError as error:
            request.fail(error)
        except RecursionError:
            request.fail(LimitError("this message, or its answer, is nested too deeply"))

    def send(self, answer: Message, request: Request) -> None:
        """To those named in the request's :reply-to, and otherwise to its sender."""
        origin, post, who = request.origin, self.post, request.who
        if origin and not request.message.reply_to:
            origin.send(answer)
            return
        reached = [post.deliver(answer, each, each.name == who) for each in answer.receivers or [AgentId(who)]]
        if all(reached):
            return
        if origin:
            origin.send(answer)
        elif who in post.peers:
            post.deliver(answer, AgentId(who), True)
        elif not self.router.of(who):  # the last word of a subscription
            post.hold_anyway(who, answer)
        elif not post.hold(who, answer):
            self.router.overflow(who)

    def commit(self, changes: Sequence[Change], request: Request) -> None:
        changes = [change for change in changes if change.facts or change.entries]
        layers = self.knowledge.layers
        before = [layers[change.home].outline if change.home in layers else None for change in changes]
        self.knowledge.commit(changes)
        reshaped = before != [self.knowledge.layers[change.home].outline for change in changes]
        self.router.stored(changes, request.message.sender, reshaped)

    def reload(self, files: Mapping[str, Files]) -> None:
        self.knowledge.use(files)
        self.reasoner.forget()
        self._shortcut = shortcut.Shortcut(self.reasoner)
        self.router.review(list(self.router.by_owner))
        self.runner.start()

    def forget(self, name: str) -> None:
        """Drop an agent's subscriptions and proposals, and what it told us privately. What it inserted stays."""
        self.router.remove(self.router.of(name))
        self.knowledge.forget(name)
        self.proposals.forget(name)
        self.post.take_held(name)

    def part(self, peer: Peer) -> None:
        """A peer has gone. One with a name may come back."""
        self.post.leave(peer)
        if peer.name.startswith(ANONYMOUS):
            self.forget(peer.name)


class _Resident(Peer):
    def __init__(self, agent: Agent, resident: Resident, overhear: Callable[[Message], None]) -> None:
        self.agent, self.resident, self.name, self.overhear = agent, resident, resident.name, overhear

    def send(self, message: Message) -> None:
        if message.sender and not isinstance(self.agent.post.peers.get(message.sender.name), Collector):
            self.overhear(message)
        if self.agent.runner.backlog(self.name) < self.agent.policy.bounds.queue_messages:
            self.agent.runner.queue(self.name, partial(self.act, partial(self.resident.receive, message)))
        else:
            self.agent.reasoner.settings.report(diagnostic(f"{self.name} is too busy, and missed a message"))

    async def act(self, step: Callable[[], list[Message]]) -> None:
        for message in await self.agent.runner.aside(step):
            await self.agent.receive(message._replace(sender=AgentId(self.name)), self)
        self.agent.runner.later(self.name, self.resident.next_alarm(), partial(self.act, self.resident.wake))
