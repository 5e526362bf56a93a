from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from courteous.cli._options import FILE, Job, job_options, load_reporting, output_option, rules_argument
from courteous.cli._output import report, write
from courteous.compiler.errors import InputError, LimitError

if TYPE_CHECKING:
    from courteous.verify import System, Verdict

_POLICY_ONLY = ("conflicts", "errors", "gaps", "equivalent", "show", "key")
_PRODUCTION_ONLY = ("finally", "terminates", "consistent", "fires", "unreachable", "run", "seed", "smtlib")
# Each of these options names a method of the verifier. It is a flag, or else it is given once for each check.
_CHECKS = "conflicts errors terminates consistent dead_rules gaps fires unreachable always never finally".split()
_flag = partial(click.option, is_flag=True)
_each = partial(click.option, multiple=True)


@click.command("verify")
@rules_argument
@_flag("--conflicts", help="Priorities settle every conflict.")
@_each("--equivalent", type=FILE, metavar="OTHER", help="This version concludes the same. Repeat it for more files.")
@_each("--show", metavar="NAME", help="With --equivalent, compare only this predicate.")
@_flag("--dead-rules", help="Every rule can fire and win.")
@_each("--gaps", metavar="NAME", help="Every case gets a conclusion of this predicate.")
@_flag("--errors", help="No computation fails.")
@_each("--always", metavar="CLAIM", help="A condition, or CONDITION implies CONDITION.")
@_each("--never", metavar="CONDITION")
@_each("--finally", metavar="CLAIM", help="Production rules: it holds whenever a run ends.")
@_flag("--terminates", help="Production rules: every run ends.")
@_flag("--consistent", help="Production rules: a consistent memory stays so.")
@_each("--fires", metavar="RULE", help="Production rules: some input makes it fire.")
@_each("--unreachable", metavar="RULE", help="Production rules: no input makes it fire.")
@_each("--key", metavar="'INPUT(COLUMN, ...)'", help="No two rows share these columns.")
@_each("--assume", metavar="CLAIM", help="Consider only the inputs that meet this.")
@_each("--spec", type=FILE, help="A file of keys, assumptions and properties.")
@click.option("--bound", type=click.IntRange(1), help="How far to search without a proof: 5 rows, or 10 firings.")
@click.option("--witness", type=FILE, help="Save the first counterexample as facts: .clp, .kif or .brml.")
@_flag("--run", help="Production rules: run them on --facts, with a trace.")
@click.option("--seed", type=int, help="With --run, choose among the rules at random.")
@_flag("--smtlib", help="Production rules: print the system theory.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@output_option
@job_options
def command(job: Job, form: str, output: str | None, witness: str | None, **asked: Any) -> None:
    """Prove claims for every possible input, or find an input that breaks them.

    RULES are a ruleset, or production rules (.prod). With nothing to check named, it checks --dead-rules and
    --conflicts, or --terminates and --consistent. Each check has 60 s, unless --timeout is given.

    Exit status: 0 proved; 1 refuted; 3 unknown.
    """
    from courteous.verify.verdicts import exit_status

    context = click.get_current_context()
    is_production = any(Path(path).suffix.lower() == ".prod" for path in job.paths)
    _refuse_misplaced(asked, is_production)
    _refuse_overwriting([*job.paths, *asked["spec"], *asked["equivalent"], *context.params["facts"]], witness, output)
    witness_format = _witness_format(witness or "")
    if asked["run"] or asked["smtlib"]:
        system = _system(job, asked)
        return _run(job, system, asked["seed"], form, output) if asked["run"] else write(system.smtlib(), output)
    options: dict[str, Any] = {**job.options, **({"bound": asked["bound"]} if asked["bound"] else {})}
    if context.get_parameter_source("timeout") is ParameterSource.DEFAULT:
        del options["timeout"]
    verdicts = []
    for verdict in _verdicts(job, asked, is_production, options):
        verdicts.append(verdict)
        if form == "text" and not output:
            write(f"{verdict}\n")
    if form == "json":
        _write_json([verdict.as_json() for verdict in verdicts], output)
    elif output:
        write("".join(f"{verdict}\n" for verdict in verdicts), output)
    if witness:
        _save_witness(verdicts, witness, witness_format)
    context.exit(exit_status(verdicts))


def _refuse_misplaced(asked: dict[str, Any], is_production: bool) -> None:
    given = {name for name, value in asked.items() if value or type(value) is int}
    for name in (name for name in (_POLICY_ONLY if is_production else _PRODUCTION_ONLY) if name in given):
        raise InputError(f"--{name} is {'not ' * is_production}for production rules, whose files end in .prod")
    for name, needed in (("show", "equivalent"), ("seed", "run")):
        if name in given and needed not in given:
            raise InputError(f"--{name} goes with --{needed}")
    for name in given & {"run", "smtlib"}:
        for other in sorted(given & {*_CHECKS, "run", "smtlib"} - {name}):
            raise InputError(f"--{name} does not go with --{other.replace('_', '-')}")


def _refuse_overwriting(inputs: list[str], *outputs: str | None) -> None:
    read = {Path(path).resolve() for given in inputs for path in (given, given.partition("=")[2]) if path}
    for path in outputs:
        if path and Path(path).resolve() in read:
            raise InputError(f"{path} is one of the files being read", hint="write to another file")


def _system(job: Job, asked: dict[str, Any]) -> System:
    from courteous.verify.production.reader import load_productions, with_assumptions

    return with_assumptions(load_productions(*job.paths, *asked["spec"]), asked["assume"])


def _verdicts(job: Job, asked: dict[str, Any], is_production: bool, options: dict[str, Any]) -> Iterator[Verdict]:
    from courteous import verify

    verifier: Any
    if is_production:
        verifier = verify.ProductionVerifier(_system(job, asked), job.facts, **options)
    else:
        narrowing = {"keys": asked["key"], "assume": asked["assume"], "spec": asked["spec"]}
        verifier = verify.Verifier(job.rules, job.facts, **narrowing, **options)
    checks = [name for name in _CHECKS if asked[name]]
    if asked["equivalent"]:
        yield verifier.equivalent(load_reporting(asked["equivalent"], job.format, job.skip_unsupported), asked["show"])
    for name in checks:
        check = getattr(verifier, "finally_" if name == "finally" else name)
        yield from [check()] if asked[name] is True else map(check, asked[name])
    yield from (properties := verifier.properties())
    if not (checks or properties or asked["equivalent"]):
        for name in ("terminates", "consistent", "dead_rules") if is_production else ("conflicts", "dead_rules"):
            yield getattr(verifier, name)()


def _witness_format(path: str) -> str:
    """The one in which `--facts` will read the file."""
    from courteous.compiler.syntax.formats import EXTENSIONS, WRITABLE

    suffix = Path(path).suffix.lower()
    if suffix and EXTENSIONS.get(suffix) not in WRITABLE:
        raise InputError(f"a witness cannot be saved as a {suffix} file", hint="name it .clp, .kif or .brml")
    return EXTENSIONS.get(suffix, "clp")


def _save_witness(verdicts: list[Verdict], path: str, form: str) -> None:
    from courteous.rules import parse

    shown = sorted((verdict for verdict in verdicts if verdict.witness), key=bool)
    if not shown:
        return report(f"there is no witness, so {path} was not written")
    text = f"% {shown[0].status}: {shown[0].claim}\n{shown[0].witness}"
    write(text if form == "clp" else parse(text).convert(form) or "; no facts\n", path)


def _write_json(value: Any, output: str | None) -> None:
    from courteous.export import dumps

    write(dumps(value) + "\n", output)


def _run(job: Job, system: System, seed: int | None, form: str, output: str | None) -> None:
    run = system.run(job.facts, seed=seed, **job.options)
    if form == "json":
        _write_json({"trace": [*map(str, run.trace)], "memory": [*map(str, run.memory)], "ending": run.ending}, output)
    else:
        trace = (f"% {number}. {firing}\n" for number, firing in enumerate(run.trace, 1))
        write("".join([*trace, *(f"{fact}.\n" for fact in run.memory)]), output)
    if run.ending == "loop":
        raise LimitError("the run was stopped, because it came back to an earlier memory and could go on for ever")
