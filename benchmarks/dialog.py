"""A dialog's turns, on small and large policies: CPU time from a typed line to the text of the answer."""

import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import courteous
from courteous.dialog import Application, Manager, Terminal, load_application, read_dmml
from courteous.dialog.forms import Field
from courteous.settings import ignore

SAMPLES = Path(__file__).parent.parent / "samples"
CONVERSATIONS = 3


def tariff(fields: int, rules: int) -> Application:
    """Each rule tests three fields, and outranks the rules before it."""
    choose = random.Random(fields)
    names = [f"Q{number}" for number in range(fields)]
    declared = "".join(f'<ElementType name="{name}" dt:type="int" dt:min="0" dt:max="99"/>' for name in names)
    uses = "".join(f'<element type="{name}"/>' for name in [*names, "RATE"])
    profile = f"""<profile><template type="request"><schema id="tariff">{declared}
        <ElementType name="RATE" dt:type="int" origin="system_specified"/>
        <ElementType name="TARIFF">{uses}</ElementType></schema></template></profile>"""
    lines = ["<r0> tariff_rate(0)."]
    for number in range(1, rules):
        tests = (
            f"tariff_q{n}(?V{n}) and ?V{n} {choose.choice('<>')} {choose.randint(10, 90)}"
            for n in choose.sample(range(fields), 3)
        )
        lines.append(f"<r{number}> tariff_rate({choose.randint(1, 20)}) <- {' and '.join(tests)}.")
    lines.append(f"priority {' > '.join(f'r{number}' for number in reversed(range(rules)))}.")
    return Application(read_dmml(profile).parts, courteous.parse("\n".join(lines)), report=ignore)


def broker(rows: int) -> Application:
    folder = SAMPLES / "stock-trading"
    tables = {
        "customer": [("Steve", "adroit"), *((f"name{n}", f"word{n}") for n in range(rows))],
        "account": [("12345", "Steve", 20000), *((f"a{n}", f"name{n}", n) for n in range(rows))],
        "quote": [("IBM", 110.5), *((f"C{n}", n + 1) for n in range(rows))],
    }
    profiles = read_dmml((folder / "profile.dmml").read_bytes()).parts
    return Application(profiles, courteous.load(folder / "trading.clp"), tables)


def any_answer(field: Field, choose: random.Random) -> str:
    if field.choices:
        return str(choose.choice(field.choices))
    bounds = dict(field.bounds[::-1])
    return str(choose.randint(bounds[">="], bounds.get("<=", 30_000)))


def measure(name: str, load: Callable[[], Application], script: list[str]) -> None:
    """After the script, every question gets a random answer. The first conversation warms up, and counts as loading."""
    start, choose, turns = time.process_time(), random.Random(0), []
    manager = Manager(load())
    for conversation in range(CONVERSATIONS + 1):
        terminal, lines = Terminal(manager), script[::-1]
        terminal.start()
        while lines or terminal.asked:
            line, before = lines.pop() if lines else any_answer(terminal.asked, choose), time.process_time()
            answer = terminal.say(line)
            turns.append(time.process_time() - before)
            assert "Sorry" not in answer, answer
        if not conversation:
            loading, turns = time.process_time() - start - sum(turns[1:]), []
    typical, slowest = statistics.median(turns) * 1000, max(turns) * 1000
    print(f"{name:34}{loading:10.2f} s{len(turns) / CONVERSATIONS:7.1f}{typical:9.1f} ms{slowest:9.1f} ms", flush=True)


def main() -> None:
    order = (SAMPLES / "stock-trading/conversation.txt").read_text("utf-8").splitlines()
    print(f"{'':34}{'first answer':>12}{'turns':>7}{'median':>12}{'slowest':>12}")
    measure("stock trading", lambda: load_application(SAMPLES / "stock-trading"), order)
    measure("stock trading, 3 x 100,000 rows", lambda: broker(100_000), order)
    measure("eligibility", lambda: load_application(SAMPLES / "eligibility"), ["claim"])
    measure("20 fields, 50 ranked rules", lambda: tariff(20, 50), ["tariff"])
    measure("50 fields, 500 ranked rules", lambda: tariff(50, 500), ["tariff"])


if __name__ == "__main__":
    main()
