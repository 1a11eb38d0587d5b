"""From a Model that was never drawn to a Document, so that it can be saved and shown."""

from fractions import Fraction

from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import exact_text
from mdpstudio.model.slots import Slots


def _text(p: Fraction) -> str:
    """Scaling a row with a tiny entry makes ratios too long to be typed numbers."""
    text = exact_text(p)
    return text if len(text) <= 80 else repr(float(p))


def to_document(model: Model) -> Document:
    """For models from arrays, which have no terminal states and no start."""

    def action(row: int) -> Action:
        exact = model.exact_row(row)
        targets = model.target[model.arrows(row)].tolist()
        arrows = zip(targets, exact.probabilities, exact.rewards, strict=True)
        return Action(
            model.actions[row],
            tuple(Arrow(t, _text(p), exact_text(r) if r else "") for t, p, r in arrows),
        )

    states = (
        State(name, actions=tuple(map(action, model.rows(index))))
        for index, name in enumerate(model.states)
    )
    return Document(Slots(states), exact_text(model.discount))
