"""Draw, check, solve and project Markov decision processes."""

from mdpstudio.errors import FileError, InputError, ModelError, StudioError
lazy from mdpstudio.api import (
    Process,
    Solution,
    analyse,
    learn,
    load,
    render,
    save,
    show,
    simulate,
    solve,
    worksheet,
)
lazy from mdpstudio.exchange import (
    from_arrays,
    from_gymnasium,
    from_networkx,
    from_quantecon,
    to_arrays,
    to_gymnasium,
    to_networkx,
)
lazy from mdpstudio.extensions import from_rule, lqr

__all__ = [
    "FileError",
    "InputError",
    "ModelError",
    "Process",
    "Solution",
    "StudioError",
    "analyse",
    "from_arrays",
    "from_gymnasium",
    "from_networkx",
    "from_quantecon",
    "from_rule",
    "learn",
    "load",
    "lqr",
    "render",
    "save",
    "show",
    "simulate",
    "solve",
    "to_arrays",
    "to_gymnasium",
    "to_networkx",
    "worksheet",
]


def __dir__() -> list[str]:
    return __all__
