"""The arrays in a NumPy file, read with no pickle and no trust in their headers."""

import io
import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
lazy from scipy import sparse

from mdpstudio.errors import FileError
from mdpstudio.formats.archives import checked_archive, zipped_names
from mdpstudio.formats.contents import Source
from mdpstudio.i18n import _
from mdpstudio.model.limits import MOST_ARROWS, MOST_STATES

SPARSE_KEYS = "format", "shape", "data", "indices", "indptr", "row", "col", "offsets", "_is_array"


class Archive:
    """An array is read only when it is asked for, so one that is not needed can be anything."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.members = {name.removesuffix(".npy"): name for name in zipped_names(source)}
        self._zip = checked_archive(source) if self.members else None
        self.unused = list(self.members or ["arr_0"])

    def find(self, *keys: str) -> str | None:
        """The first of these, in either case, that has not been taken."""
        return next((n for key in keys for n in self.unused if n.lower() == key.lower()), None)

    def take(self, *keys: str) -> Any:
        if (key := self.find(*keys)) is None:
            return None
        self.unused.remove(key)
        try:
            data = self._source.data
            if self._zip:
                member = self._zip.getinfo(self.members[key])
                data = self._zip.open(member).read(member.file_size)
            return _array(data, key)
        except FileError:
            raise
        except Exception as error:  # The decompressor and the header's parser have their own.
            message = _('The array "{name}" is damaged: {reason}.')
            raise FileError(message.format(name=key, reason=str(error)[:200])) from None

    def take_sparse(self) -> Any:
        """What scipy.sparse.save_npz wrote."""
        parts = {key: self.take(key) for key in SPARSE_KEYS}
        try:
            return _sparse(parts)
        except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
            message = _("Its sparse matrix is damaged: {reason}.")
            raise FileError(message.format(reason=error)) from None


def _array(data: bytes, name: str) -> Any:
    file = io.BytesIO(data)
    is_short = npy_format.read_magic(file) == (1, 0)
    header = npy_format.read_array_header_1_0 if is_short else npy_format.read_array_header_2_0
    with warnings.catch_warnings(action="ignore"):
        shape, is_fortran, dtype = header(file)
    if dtype.hasobject:
        message = _(
            'The array "{name}" holds Python objects, which are not read because they can run '
            "code. Save it as a plain array of numbers or of texts."
        )
        raise FileError(message.format(name=name))
    count = math.prod(shape)
    is_possible = all(0 <= side <= MOST_ARROWS for side in shape)
    if not is_possible or count * max(dtype.itemsize, 1) > len(data) - file.tell():
        message = _('The array "{name}" claims the shape {shape}, which the file cannot hold.')
        raise FileError(message.format(name=name, shape=shape))
    if dtype.kind == "U":  # NumPy makes broken strings of what is no character.
        data[file.tell() :].decode("utf-32-be" if dtype.byteorder == ">" else "utf-32-le")
    flat = np.frombuffer(data, dtype, count, file.tell())
    return flat.reshape(shape, order="F" if is_fortran else "C")


def _sparse(parts: Mapping[str, Any]) -> Any:
    kind, data = str(parts["format"].reshape(()).astype(str)), parts["data"]
    # SciPy's compiled code trusts the indices, so they are checked first.
    indices = [parts[key] for key in ("shape", *SPARSE_KEYS[3:-1]) if parts[key] is not None]
    if any(each.dtype.kind not in "iu" for each in indices):
        raise ValueError(_("an index is not a whole number"))
    shape = rows, columns = tuple(map(int, parts["shape"][:3]))
    if rows > MOST_ARROWS or columns > MOST_STATES or columns > max(rows, 1):
        message = _("Its sparse matrix has the shape {shape}, which is too large or too wide.")
        raise FileError(message.format(shape=shape))
    if kind == "coo":
        return sparse.coo_array((data, (parts["row"], parts["col"])), shape=(rows, columns))
    if kind == "dia" and (np.abs(parts["offsets"].astype(float)) <= rows).all():
        return sparse.dia_array((data, parts["offsets"]), shape=(rows, columns)).tocoo()
    if kind not in ("csr", "csc", "bsr") or (np.diff(parts["indptr"].astype(float)) < 0).any():
        raise ValueError(_("its indices do not fit its format"))
    build = getattr(sparse, f"{kind}_array")
    matrix = build((data, parts["indices"], parts["indptr"]), shape=shape, copy=True)
    matrix.check_format()
    return matrix.tocoo()
