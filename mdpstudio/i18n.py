"""The gettext functions that every user-visible string goes through."""

import gettext

from mdpstudio.resources import RESOURCES

_catalogue = gettext.translation("mdpstudio", RESOURCES / "translations", fallback=True)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
