import asyncio
import sys
import weakref

import aiohttp
import pytest

import courteous
from courteous.agent.files import Files
from courteous.agent.policy import Policy
from courteous.agent.relations import FEW_ROWS
from courteous.agent.server.reloading import Sources
from courteous.agent.server.serving import Network, serving
from courteous.compiler.syntax.tree import Predicate
from courteous.settings import Settings
from tests.courteous.agent.support import PATIENCE, Server, eventually


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing")
def test_half_of_a_file_is_not_served(tmp_path):
    rules, allowing = tmp_path / "rules.clp", "<all> may(ann). <all> may(bo). <all> may(cy).\n"
    rules.write_text("may(ann).")

    def allowed():
        return [each["X"] for each in server.http("/decide", {"query": "may(?X)"})[1]["answers"]]

    with Server(tmp_path, rules) as server:
        with rules.open("w") as file:
            print(allowing, file=file, flush=True)
            eventually(lambda: "open for writing" in server.log)
            assert allowed() == ["ann"] and server.http("/health")[1]["rules"] == "stale"
            file.write("<ban> neg may(bo). priority ban > all.")
        eventually(lambda: server.http("/health")[1]["rules"] == "current")
        assert allowed() == ["ann", "cy"]


def test_a_reload_keeps_the_indexes_and_frees_the_old_files(tmp_path):
    rules, same, edited = tmp_path / "rules.clp", tmp_path / "owner.csv", tmp_path / "team.csv"
    rules.write_text(
        "input owner(doc, who). input team(who, name). input asking(doc).\n"
        "reads(?T) <- asking(?D) and owner(?D, ?W) and team(?W, ?T)."
    )
    same.write_text("doc,who\n" + "".join(f"d{n},ann\n" for n in range(2 * FEW_ROWS)))
    edited.write_text("who,name\nann,red\n")
    sources = Sources([str(edited)], lambda: {"": Files(courteous.load(rules), [same, edited], Settings())})
    owner, team = Predicate("owner", 2), Predicate("team", 2)

    async def run():
        async with serving(sources, Policy(), Settings(), Network()) as running, aiohttp.ClientSession() as session:

            async def ask():
                request = {"query": "reads(?T)", "facts": {"asking": [["d7"]]}}
                async with session.post(f"{running.url}/decide", json=request) as response:
                    return (await response.json())["answers"]

            knowledge = running.agent.knowledge
            assert await ask() == [{"T": "red"}]
            old, before = weakref.ref(knowledge.files[""]), dict(knowledge.files[""].layer.relations)
            edited.write_text("who,name\nann,blue\n")
            async with asyncio.timeout(PATIENCE):
                while old():
                    await asyncio.sleep(0.05)
            after = knowledge.files[""].layer.relations
            assert after[owner] is before[owner]
            assert after[team].indexes.keys() == before[team].indexes.keys() != set()
            assert await ask() == [{"T": "blue"}]

    asyncio.run(run())
