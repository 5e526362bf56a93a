"""Directed graphs, as mappings from a node to its successors."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(graph: Mapping[Node, Collection[Node]], roots: Iterable[Node]) -> set[Node]:
    seen = set(roots)
    pending = list(seen)
    for node in pending:
        for successor in graph.get(node, ()):
            if successor not in seen:
                seen.add(successor)
                pending.append(successor)
    return seen


def components(graph: Mapping[Node, Collection[Node]]) -> list[list[Node]]:
    """Strongly connected components, each after all that it reaches. Tarjan's method, without recursion."""
    found: list[list[Node]] = []
    lowest: dict[Node, float] = {}
    unplaced: list[Node] = []
    for root in graph:
        if root in lowest:
            continue
        lowest[root] = 0
        unplaced.append(root)
        path = [(root, 0, iter(graph[root]))]
        while path:
            node, height, successors = path[-1]
            for successor in successors:
                if successor not in lowest:
                    lowest[successor] = len(unplaced)
                    path.append((successor, len(unplaced), iter(graph.get(successor, ()))))
                    unplaced.append(successor)
                    break
                lowest[node] = min(lowest[node], lowest[successor])
            else:
                path.pop()
                if lowest[node] == height:
                    found.append(unplaced[height:])
                    lowest.update(dict.fromkeys(found[-1], float("inf")))
                    del unplaced[height:]
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
    return found


def is_cyclic(graph: Mapping[Node, Collection[Node]], component: list[Node]) -> bool:
    return len(component) > 1 or component[0] in graph.get(component[0], ())


def expandable(calls: Mapping[Node, Collection[Node]], most: int = 200) -> set[Node]:
    """The nodes whose calls, repeats included, unfold into at most so many nodes, all of them keys of the mapping."""
    sizes: dict[Node, int] = {}
    for node, *_ in components(calls):
        if node in calls and (size := 1 + sum(sizes.get(callee, most) for callee in calls[node])) <= most:
            sizes[node] = size
    return set(sizes)


def shortest_path(graph: Mapping[Node, Collection[Node]], start: Node, goal: Node) -> list[Node]:
    """Both ends included; empty if there is none."""
    previous = {start: start}
    pending = [start]
    for node in pending:
        if node == goal:
            path = [node]
            while path[-1] != start:
                path.append(previous[path[-1]])
            return path[::-1]
        for successor in graph.get(node, ()):
            if successor not in previous:
                previous[successor] = node
                pending.append(successor)
    return []
