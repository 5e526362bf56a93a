"""The terminal channel: each typed line becomes a move."""

import re

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.syntax.xml import Element
from courteous.dialog.application import Application
from courteous.dialog.dmml import Dmml
from courteous.dialog.forms import Field, Form, key_of
from courteous.dialog.manager import Manager
from courteous.dialog.markup import XS
from courteous.dialog.presentation import COMMANDS, entered, present, user_move

_PAIR = re.compile(r"""([\w.-]+)\s*=\s*?(?:"([^"]*)"|(.*?))\s*(?=,?\s[\w.-]+\s*=|$)[,\s]*""")
_GREETINGS = ("hello", "hi")
_VERDICTS = {"yes": "confirmed", "y": "confirmed", "no": "rejected", "n": "rejected"}


class Terminal:
    """A line is a command, a form's name, `field=value` pairs, a name and pairs, or the answer to the last question."""

    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._app: Application = manager.app
        self._conversation = self._request = ""
        self._confirming = False
        self._recent: list[Form] = []  # where a field's name is looked for, the likeliest first
        self.asked: Field | None = None
        self.closed = False

    def start(self) -> str:
        return self._send(entered("greet"))

    def say(self, line: str) -> str:
        """What the manager answers. A line that is not understood is not quoted: it may be a mistimed password."""
        try:
            act = self._read(line)
        except InputError as error:
            hint = error.diagnostics[0].hint
            return f"Sorry: {error.message}{'; ' * bool(hint)}{hint}{'' if hint.endswith('?') else '.'}\n"
        return self._send(act)

    def _read(self, line: str) -> Element:
        first, _, rest = " ".join(line.split()).partition(" ")
        word = first.lower().rstrip("?!.,")
        if word in COMMANDS and not rest:
            return entered(word)
        if self.asked and self.asked.secret:
            return self._answer(self.asked, line)
        if word == "why" and any(key_of(rest.rstrip("?")) in form.fields for form in self._recent):
            act = entered(word)
            act.set("about", key_of(rest.rstrip("?")))
            return act
        after = line.strip()[len(first) :].strip()
        if not after or _PAIR.match(after):
            if self._confirming and word in _VERDICTS:
                return entered(_VERDICTS[word], *self._changes(after), self._request)
            if (form := self._app.forms.get(key_of(word))) and (after or not self._is_choice(first)):
                self._recall(form)
                return entered("open", form, self._texts(form, _pairs(after)))
        if (pair := _PAIR.match(line.strip())) and (not self.asked or self._is_like_a_field(key_of(pair[1]))):
            return entered("answer", *self._changes(line.strip()), self._request)
        if self.asked:
            return self._answer(self.asked, line)
        if word in _GREETINGS and not rest:
            return entered("greet")
        if word in _VERDICTS and not rest:
            raise InputError("there is nothing to confirm")
        if self._confirming:
            raise InputError("answer yes or no, or change a field", hint="type help for more")
        hint = did_you_mean(word, [*self._app.forms, *COMMANDS]) or "type help to see them"
        raise InputError("I take fields and choices, not sentences", hint=hint)

    def _is_like_a_field(self, key: str) -> bool:
        """An answer may hold `=`, but a mistyped correction must not be taken for one."""
        keys = [field.key for field in self._app.fields]
        return key in keys or bool(did_you_mean(key, keys))

    def _is_choice(self, word: str) -> bool:
        return self.asked is not None and self.asked.read(word) in self.asked.choices

    def _answer(self, field: Field, text: str) -> Element:
        return entered("answer", self._app.forms[field.form], {field: text}, self._request)

    def _form_with(self, pairs: dict[str, str]) -> Form | None:
        stated = (form for form in self._app.forms.values() if not form.is_task)
        return next((form for form in (*self._recent, *stated) if pairs.keys() & form.fields.keys()), None)

    def _changes(self, text: str) -> tuple[Form | None, dict[Field, str]]:
        pairs = _pairs(text)
        form = self._form_with(pairs) or next(iter(self._recent), None)
        if pairs and not form:
            raise InputError("no request is open", hint="start with a form's name; help lists them")
        return form, self._texts(form, pairs) if form else {}

    def _texts(self, form: Form, pairs: dict[str, str]) -> dict[Field, str]:
        for key in pairs.keys() - form.fields.keys():
            hint = did_you_mean(key, form.fields) or f"it has {', '.join(form.fields) or 'none'}"
            raise InputError(f"{form.key} has no such field", hint=hint)
        return {form.fields[key]: text for key, text in pairs.items()}

    def _recall(self, form: Form) -> None:
        self._recent = [form, *(other for other in self._recent if other is not form)]

    def _send(self, act: Element) -> str:
        (reply,) = self._manager.answer(Dmml.of(user_move("terminal", self._conversation, act))).moves
        self._conversation = reply.get("conversation")
        self.closed = any(each.get("status") in ("closed", "transferred") for each in reply.acts)
        for each in reply.acts:
            for _, payload in each.payloads:
                self._recall(self._app.forms[key_of(payload.tag)])
        last = reply.acts[-1]
        wanted = last.element.find(f"responsetemplate//{{{XS}}}all/*")
        self.asked = None if wanted is None else self._recent[0].fields[key_of(wanted.get("name", ""))]
        self._request, self._confirming = last.get("id"), last.type == "confirmation"
        return present(self._app, reply, "text")


def _pairs(text: str) -> dict[str, str]:
    found = [(key_of(pair[1]), pair[2] or (pair[3] or "").strip()) for pair in _PAIR.finditer(text)]
    if len(dict(found)) < len(found):
        raise InputError("a field is given twice")
    return dict(found)
