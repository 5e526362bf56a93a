"""BDI agents whose beliefs are rules: run them, and model-check them.

library = courteous.bdi.load("waypoint.bdi")
library.agent({"visit": drive, "refuel": fill_up}).run()
library.check("AG EF at(4)")
"""

from courteous.bdi.agent import ActionError, Agent, Simulation
from courteous.bdi.checking import Verdict
from courteous.bdi.display import Cycle
from courteous.bdi.graph import Graph
from courteous.bdi.library import Library, load, parse

__all__ = ["ActionError", "Agent", "Cycle", "Graph", "Library", "Simulation", "Verdict", "load", "parse"]
