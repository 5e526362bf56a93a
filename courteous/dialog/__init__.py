"""Conversations from rules, in the Dialog Moves Markup Language.

manager = Manager(load_application("samples/stock-trading", effectors={"placeOrder": place_order}))
reply = manager.answer(read_dmml(text))
"""

from courteous.dialog.application import Application, check_application, load_application
from courteous.dialog.dmml import Act, Dmml, Move, Profile, read_dmml
from courteous.dialog.manager import Manager
from courteous.dialog.messages import from_messages, to_messages
from courteous.dialog.presentation import present
from courteous.dialog.profiles import Schemas
from courteous.dialog.terminal import Terminal

__all__ = [
    "Act",
    "Application",
    "Dmml",
    "Manager",
    "Move",
    "Profile",
    "Schemas",
    "Terminal",
    "check_application",
    "from_messages",
    "load_application",
    "present",
    "read_dmml",
    "to_messages",
]
