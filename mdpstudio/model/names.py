"""What a name or a typed text may hold, wherever it comes from."""

import re
import unicodedata

from mdpstudio.errors import InputError
from mdpstudio.i18n import _

LONGEST_NAME = 200
LONGEST_NOTE = 2000
OPTIMAL, UNIFORM = "optimal", "uniform"  # The policies that every model has.

# Control characters and lone surrogates cannot be written to XML or UTF-8.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff\ufeff\ufffe\uffff]")


def clean_text(text: str) -> str:
    """One line without stray space or invisible characters, so what looks equal is equal."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    visible = "".join(_UNWRITABLE.sub("", word) + " " for word in text.split())
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def action_name(text: str) -> str:
    name = clean_text(text)
    if len(name) > LONGEST_NAME:
        raise InputError(_("A name can have at most {n} characters.").format(n=LONGEST_NAME))
    return name


def state_name(text: str) -> str:
    name = action_name(text)
    if not name:
        raise InputError(_("A state needs a name."))
    return name


def policy_name(text: str) -> str:
    name = action_name(text)
    if not name:
        raise InputError(_("A policy needs a name."))
    if name in (OPTIMAL, UNIFORM):
        raise InputError(_('"{name}" is taken. Choose another name.').format(name=name))
    return name


def note_text(text: str) -> str:
    lines = "\n".join(map(clean_text, text.splitlines())).strip()
    if len(lines) > LONGEST_NOTE:
        raise InputError(_("A note can have at most {n} characters.").format(n=LONGEST_NOTE))
    return lines
