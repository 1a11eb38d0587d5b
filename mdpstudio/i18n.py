"""The gettext functions that every user-visible string goes through, in the user's language.

Strings are translated as their modules are imported, so a new choice applies from the next start.
"""

import gettext
import locale
import os
import sys
lazy import ctypes

from mdpstudio.resources import RESOURCES, home

SYSTEM, ENGLISH, CHINESE = "system", "en", "zh_CN"
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文"}  # Each as its own readers write it.

_CHOICE_FILE = "language.txt"
_LOCALES = {
    ENGLISH: ("en_", "c_", "posix_"),
    CHINESE: ("zh_cn_", "zh_sg_", "zh_hans_"),
}


def saved_choice() -> str:
    """One of LANGUAGES, or else SYSTEM."""
    try:
        choice = (home() / _CHOICE_FILE).read_text("utf-8-sig").strip()
    except OSError, ValueError:
        return SYSTEM
    return choice if choice in LANGUAGES else SYSTEM


def save_choice(choice: str) -> None:
    """Raises OSError if the home folder cannot be written to."""
    home().mkdir(parents=True, exist_ok=True)
    (home() / _CHOICE_FILE).write_text(choice + "\n", "utf-8")


def language_of(choice: str) -> str:
    """For SYSTEM, the first of the system's languages that we have."""
    if choice != SYSTEM:
        return choice
    for name in _system_locales():
        parts = name.lower().translate(str.maketrans("-.@", "___")) + "_"
        for language, beginnings in _LOCALES.items():
            if parts.startswith(beginnings):
                return language
    return ENGLISH


def catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("mdpstudio", RESOURCES / "translations", [language], fallback=True)


def _system_locales() -> list[str]:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if names := os.environ.get(variable):
            return names.split(":")
    if sys.platform == "win32":
        # The locale module knows only the regional format, which can differ from the display's.
        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    return []


LANGUAGE = language_of(saved_choice())
_catalogue = catalogue(LANGUAGE)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
pgettext = _catalogue.pgettext  # For an English word that is used in two senses.
