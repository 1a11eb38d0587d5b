"""Node positions from Graphviz. Run as a program, it lays out the graph on standard input."""

import json
import subprocess
import sys

_STRESS_NODES = 120  # Stress majorisation looks better, but its time grows with the square.


def positions(n: int, edges: list[list[int]]) -> list[complex]:
    # Nodes go by number, so no name of the user's reaches Graphviz's parser.
    body = "".join([f"{i};" for i in range(n)] + [f"{a}--{b};" for a, b in edges])
    graph = f'graph {{overlap=true; splines=none; pack=40; node [shape=point, label=""]; {body}}}'
    if n <= _STRESS_NODES:
        places = _layout(graph, "neato")
    else:
        # Graphviz keeps the interpreter's lock, so even from a thread it would freeze the window.
        command = [sys.executable, "-P", __file__]
        done = subprocess.run(command, input=graph.encode(), capture_output=True, check=True)
        places = json.loads(done.stdout)
    return [complex(*map(float, places[str(i)].split(","))) for i in range(n)]


def _layout(source: str, program: str) -> dict[str, str]:
    import pygraphviz

    graph = pygraphviz.AGraph(string=source)
    graph.layout(program)
    return {str(node): node.attr["pos"] for node in graph}


if __name__ == "__main__":
    json.dump(_layout(sys.stdin.read(), "sfdp"), sys.stdout)
