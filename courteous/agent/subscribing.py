"""The acts that start and end subscriptions, and those that ask for another act."""

import re

from courteous.acl.message import Message
from courteous.acl.strings import Reader
from courteous.agent.asking import subject_of, unknown_relation
from courteous.agent.policy import NotUnderstoodError, RefusedError
from courteous.agent.request import Request
from courteous.agent.subscription import About, Subscription
from courteous.agent.watches import Trigger, Value, Watch
from courteous.compiler.errors import CourteousError, InputError
from courteous.compiler.syntax.tree import Formula

_QUESTIONS = "ask-if ask-one ask-all stream-all query-if query-ref".split()
_TOPICS = ("ask-about", "stream-about")
_ACTIONS = (*_QUESTIONS, *_TOPICS, "inform-if", "inform-ref", "evaluate", "insert", "delete", "tell", "untell")
_INNER = re.compile(r"\s*\(\s*([A-Za-z-]+)\s+:")


def inner_act(content: str) -> str:
    """The act of the message that this content is, or ""."""
    return found[1].lower() if (found := _INNER.match(content)) else ""


def _members(text: str) -> list[str]:
    """The members of a list, strings without their quotes."""
    try:
        return [item.text for item in Reader(text, "<content>").items(0)] if text.startswith("(") else []
    except CourteousError as error:
        raise NotUnderstoodError.of(error.diagnostics) from None


def _action(request: Request, text: str) -> Request:
    """From `((action AGENT MESSAGE))`, with or without the brackets and the `action` around the message."""
    text = text.strip()
    while not inner_act(text) and (members := _members(text)):
        if len(members) != 1 and (len(members) != 3 or members[0].lower() != "action"):
            break
        text = members[-1]
    if inner_act(text) not in _ACTIONS:
        hint = f"the content is a message, such as (insert :content ...), whose act is one of {', '.join(_ACTIONS)}"
        raise RefusedError("this is not an action that the agent can do", hint=hint)
    return request.inner(text)


async def request_action(request: Request) -> None:
    request.check_deadline()
    await request.agent.perform(_action(request, request.message.content))


async def read_subscription(request: Request) -> Subscription:
    original = request.message
    if original.act.startswith("request-when"):
        members = _members(original.content.strip())
        if len(members) != 2:
            raise NotUnderstoodError(f"the content of {original.act} is (ACTION CONDITION)")
        condition = Request(request.agent, original._replace(content=members[1]), request.who, None)
        return Trigger(condition, original, await condition.question(), _action(request, members[0]))
    if inner_act(original.content) in (*_QUESTIONS, *_TOPICS):
        request = request.inner(original.content)
    elif original.language.lower() == "kqml":
        raise RefusedError(f"only these can be subscribed to: {', '.join([*_QUESTIONS, *_TOPICS])}")
    if request.message.act in _TOPICS:
        return About(request, original, await subject_of(request))
    return (Value if request.is_fipa and original.act == "subscribe" else Watch)(
        request, original, await request.question()
    )


def _check_monitor(request: Request, watch: Watch) -> None:
    question = watch.asked.question
    scope, _ = request.agent.knowledge.open(watch.request.view)
    if note := unknown_relation(question.formula, scope):
        raise RefusedError(note, hint="insert its defrelation first, or use subscribe")
    if question.aspect is not None and not isinstance(question.aspect, Formula):
        raise RefusedError("the :aspect of a monitor is one of the conditions of its :content")


async def subscribe(request: Request) -> None:
    """And `monitor`, `request-when` and `request-whenever`. The same request again replaces the first."""
    request.check_deadline()
    router = request.agent.router
    subscription = await read_subscription(request)
    if request.message.act == "monitor" and isinstance(subscription, Watch):
        _check_monitor(request, subscription)
    if isinstance(subscription, Watch):
        await request.agent.reasoner.ready(subscription.request.view, subscription.asked.formula)
    router.add(subscription)
    speaks_first = isinstance(subscription, Value | Trigger)
    try:
        if not speaks_first:
            await subscription.refresh(quietly=True)
    except CourteousError:
        router.remove([subscription])
        raise
    accepted = Request(request.agent, subscription.request.message, request.who, request.origin)
    if request.is_fipa:
        accepted.send("agree")
    else:
        accepted.acknowledge()
    if speaks_first:
        router.refresh(subscription)


def _names(cancelling: Message, inner: Message | None, subscription: Subscription) -> bool:
    handle = cancelling.in_reply_to or (inner.reply_with if inner else "")
    conversation = (inner.conversation_id if inner else "") or cancelling.conversation_id
    original = subscription.original
    if handle and (handle == subscription.request.message.reply_with or not conversation):
        return handle == subscription.request.message.reply_with
    if conversation:
        return conversation == original.conversation_id
    return inner is not None and (inner.act, inner.content.split()) == (original.act, original.content.split())


async def cancel(request: Request) -> None:
    """And `deny`. It names a subscription by :in-reply-to, by its conversation, or by repeating it as content."""
    message, router = request.message, request.agent.router
    text = message.content.strip()
    while not inner_act(text) and (members := _members(text)):
        text = members[-1]
    inner = None
    if inner_act(text):
        inner = Request(request.agent, message._replace(reply_with=""), request.who, None).inner(text).message
    ending = [each for each in router.of(request.who) if _names(message, inner, each)]
    withdrawn = message.act == "cancel" and request.agent.proposals.drop(request.conversation)
    if not (ending or withdrawn):
        error = InputError if request.is_fipa else RefusedError
        raise error("you have no such subscription", hint="name it with :in-reply-to or :conversation-id")
    router.remove(ending)
    request.acknowledge()
