"""Names as people shorten them: C1 for Class 1, FB for Facebook."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import starmap

from mdpstudio.errors import InputError
from mdpstudio.i18n import _

_MOST_NAMED = 4
_MOST_ABBREVIATED = 500  # Among more names, a few letters fit too many to be worth a search.
_MOST_SHORTENED = 40


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._folded: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            if name:
                self._folded.setdefault(name.casefold(), []).append(index)

    def __contains__(self, word: str) -> bool:
        return word.casefold() in self._folded

    def meant(self, word: str, missing: str) -> int:
        """The name itself; or in another case; or the only one that it abbreviates."""
        found = self._folded.get(word.casefold(), [])
        found = [index for index in found if self._names[index] == word] or found
        if not found and len(self._names) <= _MOST_ABBREVIATED:
            fitting = [own for name, own in self._folded.items() if _abbreviates(word, name)]
            found = [index for own in fitting for index in own]
        if len(found) > 1:
            names = either([self._names[index] for index in found])
            raise InputError(_('"{name}" could be {names}.').format(name=word, names=names))
        if not found:
            raise InputError(missing.format(name=word))
        return found[0]


@lru_cache(maxsize=1)
def short_names(names: tuple[str, ...]) -> Sequence[str]:
    """For a narrow list. Each can be typed in an episode, and means its own state alone."""
    if len(names) > _MOST_SHORTENED:
        return names
    known = Names(names)

    def shortened(index: int, name: str) -> str:
        words = re.findall(r"\d+|[^\W\d]+", name)
        initials = "".join(word if word.isdigit() else word[0] for word in words)
        for short in [initials] * (len(words) > 1) + [name[:3], name[:4]]:
            with suppress(InputError):
                if len(name) > 5 and short.isalnum() and known.meant(short, "") == index:
                    return short
        return name

    return list(starmap(shortened, enumerate(names)))


def either(names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names[:_MOST_NAMED]] + ["…"] * (len(names) > _MOST_NAMED)
    return _("{others} or {last}").format(others=", ".join(quoted[:-1]), last=quoted[-1])


def _abbreviates(word: str, name: str) -> bool:
    """The same first letter, some of the others in order, and any numbers whole."""
    word, letters = word.casefold(), iter(name)
    if word[:1] != name[:1] or not all(letter in letters for letter in word):
        return False
    return re.findall(r"\d+", word) in ([], re.findall(r"\d+", name))
