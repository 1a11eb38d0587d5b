"""The learning loop, compiled."""

import inspect

lazy from numba.extending import register_jitable

from mdpstudio.solvers.jit import OPTIONS, Compiled
from mdpstudio.solvers.learning import kernel


class _Loop(Compiled):
    def prepare(self) -> None:
        for _name, function in inspect.getmembers(kernel, inspect.isfunction):
            if function is not kernel.advance:
                register_jitable(forceinline=True, **OPTIONS)(function)


advance = _Loop(kernel.advance)


def is_compiled() -> bool:
    return advance.is_ready
