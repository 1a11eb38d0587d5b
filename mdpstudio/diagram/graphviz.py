"""Node positions from Graphviz. Run as a program, it lays out the graph on standard input."""

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

lazy import pygraphviz

_STRESS_NODES = 120  # Stress majorisation looks better, but its time grows with the square.
_POLL_SECONDS = 0.05


def positions(n: int, edges: list[list[int]], checkpoint: Callable[[], None]) -> list[complex]:
    # Nodes go by number, so no name of the user's reaches Graphviz's parser.
    body = "".join([f"{i};" for i in range(n)] + [f"{a}--{b};" for a, b in edges])
    graph = f'graph {{overlap=true; splines=none; pack=40; node [shape=point, label=""]; {body}}}'
    if n <= _STRESS_NODES:
        places = _layout(graph, "neato")
    else:
        # Graphviz keeps the interpreter's lock, so even from a thread it would freeze the window.
        places = json.loads(_run_apart(graph, checkpoint))
    return [complex(*map(float, places[str(i)].split(","))) for i in range(n)]


def _run_apart(source: str, checkpoint: Callable[[], None]) -> bytes:
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process,
        # Polling with communicate's own timeout can leave the input half sent.
        ThreadPoolExecutor(1) as pool,
    ):
        talk = pool.submit(process.communicate, source.encode())
        try:
            while not wait([talk], _POLL_SECONDS).done:
                checkpoint()
        finally:
            process.kill()
    output, errors = talk.result()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output, errors)
    return output


def _layout(source: str, program: str) -> dict[str, str]:
    graph = pygraphviz.AGraph(string=source)
    graph.layout(program)
    return {str(node): node.attr["pos"] for node in graph}


if __name__ == "__main__":
    json.dump(_layout(sys.stdin.read(), "sfdp"), sys.stdout)
