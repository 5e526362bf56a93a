"""JSON, with exact numbers."""

import json
from decimal import Decimal
from typing import Any

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.files import decode
from courteous.compiler.source import Place, Source


def parse_json(content: str | bytes, name: str) -> Any:
    text = content if isinstance(content, str) else decode(content, name)
    try:
        return json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", (Source(text, name), error.pos)) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise LimitError("this JSON is nested too deeply, or has too long a number", Place(name)) from None
