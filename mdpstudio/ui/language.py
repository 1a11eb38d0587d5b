"""Changes the editor's language."""

import sys
from functools import partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QProcess, QTranslator
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from mdpstudio import i18n
from mdpstudio.i18n import _
from mdpstudio.ui.banner import Choice
from mdpstudio.ui.widgets import add_item
lazy from mdpstudio.ui.window import Window

_TOPIC = "language"


def translate_qt(application: QCoreApplication) -> None:
    """Qt has words of its own, in file dialogs and in the menus of fields."""
    if i18n.LANGUAGE == i18n.ENGLISH or application.findChild(QTranslator, _TOPIC):
        return
    translator = QTranslator(application)
    translator.setObjectName(_TOPIC)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{i18n.LANGUAGE}", folder):
        application.installTranslator(translator)


def fill_language_menu(menu: QMenu, window: Window) -> None:
    group = QActionGroup(menu)
    for choice, title in {i18n.SYSTEM: _("System"), **i18n.LANGUAGES}.items():
        item = add_item(menu, title, partial(_choose, window, choice))
        item.setCheckable(True)
        item.setData(choice)
        group.addAction(item)

    def tick() -> None:
        saved = i18n.saved_choice()
        for item in group.actions():
            item.setChecked(item.data() == saved)

    tick()
    menu.aboutToShow.connect(tick)  # Another window may have changed it.


def _choose(window: Window, choice: str) -> None:
    try:
        i18n.save_choice(choice)
    except OSError as error:
        text = _("Cannot save the choice of language. {reason}").format(reason=error)
        window.banners.say(_TOPIC, text, look="error")
        return
    for each in window.open_windows:
        each.banners.withdraw(_TOPIC)
    if (language := i18n.language_of(choice)) != i18n.LANGUAGE:
        _announce(window, language)


def _announce(window: Window, language: str) -> None:
    """In the new language, since whoever chose it may not read the old one."""
    _ = i18n.catalogue(language).gettext
    choices: list[Choice] = [(_("OK"), lambda: None)]
    if _is_the_program():
        choices = [(_("Restart Now"), partial(_restart, window)), (_("Later"), lambda: None)]
    window.banners.say(_TOPIC, _("The language will change when MDP Studio next starts."), choices)


def _is_the_program() -> bool:
    """Not when a script opened the editor: starting again would run the whole script again."""
    main = getattr(sys.modules["__main__"], "main", None)
    return getattr(main, "__module__", None) == "mdpstudio.cli"


def _restart(window: Window) -> None:
    windows = list(window.open_windows)
    window.close_all()
    if window.open_windows:  # A question about unsaved work was cancelled.
        return
    # As this process was started, less the file and options that followed.
    program = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    # Read only now, since closing may have saved a drawing under a new name.
    for source in dict.fromkeys(each.filing.source for each in windows if each.filing.source) or [
        ""
    ]:
        QProcess.startDetached(sys.executable, [*program, source] if source else program)
