"""NumPy's files, as the table of formats calls on them. Recognising one loads nothing more."""

import io
from typing import Any

import numpy as np

from mdpstudio.formats.archives import zipped_names
from mdpstudio.formats.cargo import Cargo
from mdpstudio.formats.contents import Contents, Source, Written
from mdpstudio.i18n import _
lazy from mdpstudio.formats.array_export import arrays_of
lazy from mdpstudio.formats.arrays import PAIRS, TOOLBOX
lazy from mdpstudio.formats.npz_reading import read_arrays

_MOST_DENSE = 10_000_000  # Numbers in P: 80 MB once it is loaded.


def recognises(source: Source) -> bool:
    is_bare = source.data.startswith(b"\x93NUMPY")
    return is_bare or any(name.endswith(".npy") for name in zipped_names(source))


def read(source: Source) -> Contents:
    return read_arrays(source)


def write(cargo: Cargo) -> Written:
    """P and R are ready for another library. The other arrays undo what that took."""
    model = cargo.model
    is_sparse = len(set(model.actions) - {""} or {""}) * len(model.states) ** 2 > _MOST_DENSE
    arrays = arrays_of(model, PAIRS if is_sparse else TOOLBOX, is_sparse)
    parts: dict[str, Any] = {"P": arrays.P, "available": arrays.available}
    notices = list(arrays.notices)
    if is_sparse:
        parts = {key: getattr(arrays.P, key) for key in ("data", "indices", "indptr", "shape")}
        parts |= {"format": b"csr", "s_indices": arrays.s_indices, "a_indices": arrays.a_indices}
        notices.append(
            _(
                "P is too large to be dense. It has a row for each state-action pair, as in "
                "QuantEcon, and scipy.sparse.load_npz reads it."
            )
        )
    parts |= {key: getattr(arrays, key) for key in ("R", "discount", "states", "actions", "layout")}
    parts |= {
        "objective": "minimise" if model.minimise else "maximise",
        "start": arrays.start,
        # These two leave out the state that is added where a terminal state has a reward.
        "terminal": model.terminal,
        "unnamed": [not model.actions[row] for row in model.first_row[:-1].tolist()],
    }
    file = io.BytesIO()
    np.savez_compressed(file, **parts)
    return Written(file.getvalue(), notices)
