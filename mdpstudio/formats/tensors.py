"""One view of an array, whether it is dense, sparse, nested lists or a list of matrices."""

from typing import Any, NamedTuple

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.formats.declared import check_arrows
from mdpstudio.i18n import _
from mdpstudio.model.limits import MOST_ARROWS
from mdpstudio.model.model import Floats, Ints

Entries = tuple[tuple[Ints, ...], Any]  # The indices and the values of what is not zero.


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dense: Any = None
    sparse: Entries | None = None
    is_list: bool = False  # Of matrix objects, as only pymdptoolbox has them.

    @property
    def filled(self) -> int:
        return len(self.sparse[1]) if self.sparse else int(np.count_nonzero(self.dense))

    def entries(self) -> Entries:
        if self.sparse:
            return self.sparse
        check_arrows(self.filled)
        places = np.nonzero(self.dense)
        return places, self.dense[places]

    def at(self, *places: Ints) -> Floats:
        if not self.sparse:
            return np.asarray(self.dense[places], float)
        held, wanted = (np.ravel_multi_index(each, self.shape) for each in (self.sparse[0], places))
        order = np.argsort(held, kind="stable")
        held, values = np.append(held[order], -1), np.append(self.sparse[1][order], 0.0)
        found = np.searchsorted(held[:-1], wanted)
        return np.where(held[found] == wanted, values[found], 0.0)


def tensor(given: Any, name: str) -> Tensor:
    if _is_sparse(given):
        if max(given.shape) > MOST_ARROWS:
            message = _("{name} has the shape {shape}, which is too large.")
            raise InputError(message.format(name=name, shape=given.shape))
        # Sorting by way of rows is faster, but takes memory for the empty ones too.
        is_filled = given.ndim == 2 and given.shape[0] <= given.nnz
        listed = (given.tocsr() if is_filled else given).tocoo(copy=True)
        listed.sum_duplicates()
        kept = _numbers(listed.data, name) != 0
        places = tuple(axis[kept].astype(np.intp) for axis in listed.coords)
        return Tensor(given.shape, sparse=(places, listed.data[kept]))
    is_list = False
    if np.iterable(given) and not isinstance(given, str | bytes | dict) and _holds_objects(given):
        given = list(given)
        is_list = bool(given) and all(getattr(layer, "ndim", 0) == 2 for layer in given)
        if any(map(_is_sparse, given)):
            return _stacked([tensor(layer, name) for layer in given], name)
        if is_list and len({layer.shape for layer in given}) > 1:
            raise _uneven(name)
    dense = _numbers(given, name)
    return Tensor(dense.shape, dense, is_list=is_list)


def _is_sparse(given: Any) -> bool:
    return hasattr(given, "tocsr")


def _holds_objects(given: Any) -> bool:
    return not hasattr(given, "__array__") or np.asarray(given).dtype == object


def _numbers(given: Any, name: str) -> Any:
    """Numbers keep their type, which tells their precision and saves a copy."""
    try:
        numbers = np.asarray(given)
        if numbers.dtype.kind in "biuf":
            return numbers
        if numbers.dtype.kind in "OSU":
            return numbers.astype(float)
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError(_("{name} is not an array of numbers.").format(name=name))


def _stacked(layers: list[Tensor], name: str) -> Tensor:
    if len({layer.shape for layer in layers}) > 1:
        raise _uneven(name)
    places, values = zip(*[layer.entries() for layer in layers], strict=True)
    first = np.repeat(np.arange(len(layers)), list(map(len, values)))
    entries = (first, *map(np.concatenate, zip(*places, strict=True))), np.concatenate(values)
    return Tensor((len(layers), *layers[0].shape), sparse=entries, is_list=True)


def _uneven(name: str) -> InputError:
    message = _("{name} must have the shape (A, S, S): one square matrix for each action.")
    return InputError(message.format(name=name))
