"""The colour that each meaning has in a theme."""

from mdpstudio.teaching.reading import Emphasis, Group
from mdpstudio.ui.theme import Theme, blend

# Middle tones, which read on a light ground and on a dark one.
STATE_COLOURS = {
    "red": "#e5484d",
    "orange": "#f0801c",
    "yellow": "#d9b000",
    "green": "#30a46c",
    "blue": "#3b82f6",
    "purple": "#a05be0",
}


def colour_of(theme: Theme, emphasis: Emphasis) -> str:
    return {Emphasis.BEST: theme.best, Emphasis.LOOP: theme.loop}.get(emphasis, theme.accent)


def group_colour(theme: Theme, group: Group) -> str:
    """The first two of the series are left till last: policies and the token have them."""
    return theme.series[(group.number + 2) % len(theme.series)] if group.closed else theme.unset


def wash_of(theme: Theme, colour: str) -> str:
    return blend(theme.paper, STATE_COLOURS[colour], 0.24)
