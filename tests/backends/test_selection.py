import pytest

import courteous

ROWS = 150_000
REACH = "r(0). r(?Y) <- r(?X) and e(?X, ?Y)."
TREE = [(number // 2, number) for number in range(1, ROWS)]
CHAIN = [(number - 1, number) for number in range(1, ROWS)]


@pytest.mark.parametrize(
    ("text", "edges", "engine", "count"),
    [
        ("p(?Y) <- e(?X, ?Y) and ?X < 5.", TREE[:100], "python", 9),
        ("p(?Y) <- e(?X, ?Y) and ?X < 5.", TREE, "duckdb", 9),
        (REACH, TREE, "duckdb", ROWS),
        (REACH, CHAIN, "python", ROWS),
        ("p(firstItem([?Y])) <- e(?X, ?Y) and ?X < 5.", TREE, "python", 9),
        ("p(?Y * ?Y * ?Y * ?Y * ?Y * ?Y * ?Y * ?Y) <- e(74999, ?Y).", TREE, "python", 2),
    ],
    ids=["small", "large", "shallow", "deep", "refused", "overflows"],
)
def test_auto(text, edges, engine, count):
    found = courteous.parse(text).run({"e": edges})
    assert (found.engine, len(found)) == (engine, count)
