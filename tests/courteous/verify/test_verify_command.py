import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[3] / "samples"
BILLING, BIRDS = SAMPLES / "billing/billing.prod", SAMPLES / "birds/birds.prod"
FILES = {
    "p.clp": """
        input order(id, tier, total: number).
        input late(order).
        <gold> discount(?O, 10) <- order(?O, gold, ?) and naf late(?O).
        <big> discount(?O, 7) <- order(?O, ?, ?T) and ?T >= 1000.
        mutex discount(?O, ?A) and discount(?O, ?B).
        busy <- count(?O for late(?O)) > 9.
    """
}


@pytest.mark.parametrize("witness", ["w.clp", "w.kif", "w.brml"])
def test_a_saved_witness_runs_and_explains(cli, witness):
    assert cli("verify", "p.clp", "--conflicts", "--witness", witness, files=FILES).returncode == 1
    assert "no priority settles 1 conflict" in cli("run", "p.clp", "--facts", witness).stderr
    assert "ties with <gold>" in cli("explain", "p.clp", "--facts", witness, "-q", "discount(order1, 7)").stdout


def test_a_declaration_that_is_not_a_repeat_supplies_nothing(cli):
    done = cli("run", "r.clp", "--facts", "d.clp", files={"r.clp": "a(?O) <- late(?O).", "d.clp": "input late(order)."})
    assert "the input late is not supplied" in done.stderr


@pytest.mark.parametrize(
    ("claims", "status"),
    [(["discount(?, 3)"], 0), (["discount(?, 3)", "busy"], 3), (["busy", "discount(?, 7)"], 1)],
)
def test_exit_status(cli, claims, status):
    options = [part for claim in claims for part in ("--never", claim)]
    done = cli("verify", "p.clp", *options, "--bound", "2", "--format", "json", files=FILES)
    assert done.returncode == status
    assert [verdict["claim"] for verdict in json.loads(done.stdout)] == [f"never {claim}" for claim in claims]


def test_a_production_witness_runs(cli):
    assert cli("verify", BIRDS, "--terminates", "--witness", "w.clp").returncode == 1
    done = cli("verify", BIRDS, "--run", "--facts", "w.clp")
    assert (done.returncode, done.stdout) == (3, "% 1. rule1(t): no change\nbird(t).\nfly(t).\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p.clp", "--terminates"], "--terminates is for production rules"),
        ([BILLING, "--conflicts"], "--conflicts is not for production rules"),
        ([BILLING, "--run", "--terminates"], "--run does not go with --terminates"),
        ([BILLING, "--seed", "0"], "--seed goes with --run"),
        (["p.clp", "--witness", "./p.clp"], "one of the files being read"),
        (["p.clp", "--witness", "w.csv"], "cannot be saved as a .csv file"),
    ],
)
def test_misuse(cli, tmp_path, arguments, message):
    done = cli("verify", *arguments, files=FILES)
    assert done.returncode == 2
    assert message in done.stderr
    assert (tmp_path / "p.clp").read_text() == FILES["p.clp"]
