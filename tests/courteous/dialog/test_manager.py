from concurrent.futures import ThreadPoolExecutor

from tests.courteous.dialog.support import LOGON, ORDER, STEVE, confirm, exchange, gist, move, talk, trading


def test_conversations_share_nothing():
    manager, orders = trading()
    (mine,) = exchange(manager, move(STEVE, ORDER, from_="PM"))
    (theirs,) = exchange(manager, move(confirm("cdm-r1"), ORDER, from_="PM"))
    assert mine.get("conversation") != theirs.get("conversation") and len(mine.get("conversation")) >= 32
    assert theirs.acts[-1].summary == "What is your name?"
    assert orders == []


def test_an_id_cannot_be_chosen():
    manager, _ = trading()
    (reply,) = exchange(manager, move(STEVE, conversation="mine"))
    assert (gist(reply), len(manager)) == (["closed"], 0)


def test_named_conversations_belong_to_their_senders():
    manager, orders = trading(named=True)
    exchange(manager, move(STEVE, ORDER, from_="steve", conversation="c"))
    exchange(manager, move(confirm("cdm-r1"), from_="ann", conversation="c"))
    assert orders == []
    exchange(manager, move(confirm("cdm-r1"), from_="steve", conversation="c"))
    assert len(orders) == 1


def test_a_conversation_expires_after_silence():
    now = [0]
    manager, orders = trading(lifetime=60, clock=lambda: now[0])
    id = exchange(manager, move(STEVE, ORDER))[0].get("conversation")
    for now[0] in (59, 118):
        assert gist(exchange(manager, move(conversation=id))[0]) == ["confirmation"]
    now[0] = 179
    assert gist(exchange(manager, move(confirm("cdm-r1"), conversation=id))[0]) == ["closed"]
    assert (orders, len(manager)) == ([], 0)


def test_only_so_many_are_open():
    manager, _ = trading(limit=2)
    first, _ = (exchange(manager, move())[0].get("conversation") for _ in range(2))
    helped, refused = exchange(manager, move('<command type="help"/>', conversation=first), move())
    assert (gist(helped), gist(refused)) == (["description", "task"], ["closed"])
    assert refused.acts[0].summary.startswith("Too many conversations")
    exchange(manager, move('<command type="exit"/>', conversation=first))
    assert gist(exchange(manager, move())[0]) == ["task"]


def test_many_threads_each_place_their_own_order():
    manager, orders = trading()
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: talk(manager, LOGON, "buy company=IBM", str(n), "why", "100", "why", "yes"), range(1, 17)
            )
        )
    assert sorted(order[2] for order in orders) == list(range(1, 17))


def test_racing_confirmations_place_one_order():
    manager, orders = trading()
    id = exchange(manager, move(STEVE, ORDER))[0].get("conversation")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: exchange(manager, move(confirm("cdm-r1"), conversation=id)), range(8)))
    assert len(orders) == 1
