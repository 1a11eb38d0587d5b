"""Typed numbers such as 0.2, 1/3, 20% or 1-0.3, read as exact fractions."""

import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, partial

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.limits import LARGEST_EXPONENT, LONGEST_EXPRESSION
from mdpstudio.model.literals import NUMBER, in_range, literal
lazy from mdpstudio.model.grammar import calculate

_PLAIN = re.compile(rf"([+-]?{NUMBER})(?:/([0-9]+))?")
_SIGNS = str.maketrans("−–—‐×·⋅÷⁄∕", "----***///")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")
_VULGAR_FRACTION = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])")
NAME = re.compile(r"[^\W\d¹²³⁰-ⁿ¼-¾⅐-⅞][^\W¹²³⁰-ⁿ¼-¾⅐-⅞]*")
_NUMBER_OR_NAME = re.compile(rf"{NUMBER}|({NAME.pattern})")


@dataclass(frozen=True, eq=False)
class Scope:
    """The parameters' values, and why the others have none. Caches go by its identity."""

    values: dict[str, Fraction]
    faults: dict[str, str] = field(default_factory=dict)

    def with_fault(self, name: str, reason: str) -> Scope:
        return Scope(self.values, {name: reason} | self.faults)


NO_NAMES = Scope({})


@lru_cache(maxsize=65536)
def evaluate(text: str, scope: Scope = NO_NAMES) -> Fraction:
    """The exact value of an expression. Raises InputError, with the reason, if it has none."""
    if len(text) > LONGEST_EXPRESSION:
        message = _("A number can have at most {n} characters.")
        raise InputError(message.format(n=LONGEST_EXPRESSION))
    try:
        if plain := _PLAIN.fullmatch(text):
            value = literal(plain[1])
            return in_range(value / int(plain[2])) if plain[2] else value
        return calculate(_normalised(text), text, partial(_looked_up, scope))
    except ZeroDivisionError:
        raise InputError(_('"{text}" divides by zero.').format(text=text)) from None
    except OverflowError:
        message = _('"{text}" is out of range: use sizes from 1e-323 to 1e{n}.')
        raise InputError(message.format(text=text, n=LARGEST_EXPONENT)) from None


def is_number(text: str, scope: Scope = NO_NAMES) -> bool:
    try:
        evaluate(text, scope)
    except InputError:
        return False
    return True


@lru_cache(maxsize=65536)
def names_in(text: str) -> frozenset[str]:
    return frozenset(
        unicodedata.normalize("NFKC", name) for name in _NUMBER_OR_NAME.findall(text) if name
    )


def renamed(text: str, old: str, new: str) -> str:
    if old not in names_in(text):
        return text
    return _NUMBER_OR_NAME.sub(lambda found: new if old in names_in(found[0]) else found[0], text)


def _looked_up(scope: Scope, name: str) -> Fraction:
    if name in scope.faults:
        raise InputError(_('The parameter "{name}" has an error.').format(name=name))
    if name not in scope.values:
        raise InputError(_('"{name}" is not a number or a parameter.').format(name=name))
    return scope.values[name]


def _normalised(text: str) -> str:
    if grouped := _THOUSANDS.search(text):
        message = _('"{text}" could mean {whole} or {decimal}. Write it without the comma.')
        digits = grouped[0]
        raise InputError(
            message.format(
                text=text, whole=digits.replace(",", ""), decimal=digits.replace(",", ".")
            )
        )
    # NFKC alone would turn 2² into 22 and 1½ into 11/2.
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", text)
    text = _VULGAR_FRACTION.sub(lambda m: f"({m[1] or 0}+{m[2]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    return re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
