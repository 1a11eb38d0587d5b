"""The least of a few runs, in milliseconds."""

import subprocess
import sys
import time
from collections.abc import Callable


def least(act: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _repeat in range(repeats):
        began = time.perf_counter()
        act()
        times.append(time.perf_counter() - began)
    return 1000 * min(times)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
