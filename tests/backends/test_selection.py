import pytest

import courteous

ROWS = 60_000
REACH = "r(0). r(?Y) <- r(?X) and e(?X, ?Y)."
WINS = "wins(?X) <- e(?X, ?Y) and naf wins(?Y)."
TREE = [(number // 2, number) for number in range(1, ROWS)]
CHAIN = [(number - 1, number) for number in range(1, ROWS)]


@pytest.mark.parametrize(
    ("text", "edges", "engine", "count"),
    [
        ("p(?Y) <- e(?X, ?Y) and ?X < 5.", TREE[:100], "python", 9),
        ("p(?Y) <- e(?X, ?Y) and ?X < 5.", TREE, "duckdb", 9),
        (REACH, TREE, "duckdb", ROWS),
        (REACH, CHAIN, "python", ROWS),
        (WINS, [(n - 1, n) for n in range(ROWS) if n % 30], "duckdb", ROWS // 2),
        (WINS, CHAIN, "python", ROWS // 2),
        ("p(firstItem([?Y])) <- e(?X, ?Y) and ?X < 5.", TREE, "python", 9),
        ("p(?Y * ?Y * ?Y * ?Y * ?Y * ?Y * ?Y * ?Y * ?Y) <- e(29999, ?Y).", TREE, "python", 2),
    ],
    ids=["small", "large", "shallow", "deep", "short games", "long game", "refused", "overflows"],
)
def test_auto(text, edges, engine, count):
    courteous.parse("n(1). p(?X) <- n(?X).").run(engine="duckdb")  # once it is loaded, fewer rows repay it
    found = courteous.parse(text).run({"e": edges})
    assert (found.engine, len(found)) == (engine, count)


def test_a_join_by_a_range_goes_to_duckdb(cli):
    files = {
        "r.clp": "p(?O, ?L) <- o(?O, ?T) and band(?L, ?H) and ?L <= ?T and ?T < ?H.",
        "o.csv": "id,total\n" + "".join(f"o{n},{n}\n" for n in range(10_000)),
        "band.csv": "low,high\n" + "".join(f"{2 * n},{2 * n + 2}\n" for n in range(5000)),
    }
    done = cli("run", "r.clp", "--facts", "o.csv", "--facts", "band.csv", "--verbose", files=files)
    assert "running on duckdb" in done.stderr
    assert len(done.stdout.splitlines()) == 10_000


def test_verbose_says_why_it_fell_back(cli):
    files = {"r.clp": REACH, "e.csv": "a,b\n" + "".join(f"{start},{end}\n" for start, end in CHAIN)}
    done = cli("run", "r.clp", "--facts", "e.csv", "--verbose", files=files)
    assert "running on python, as this recursion is too deep" in done.stderr
