"""The agent behind `reply` and `serve`."""

from courteous.agent.exchange import Exchange, Replies, reply
from courteous.agent.policy import Bounds, Policy

__all__ = ["Bounds", "Exchange", "Policy", "Replies", "reply"]
