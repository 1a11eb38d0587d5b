"""The fields of each thing that can be edited, shared by the inline editor and the inspector."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdpstudio.editing import edits
from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.names import clean_text
from mdpstudio.model.validation import discount_of
lazy from mdpstudio.editing import policies
lazy from mdpstudio.editing.spelling import spelt, with_greek

# An edit can move an arrow to another action, so it also says where the thing now is.
Write = Callable[[Document, Ref, str], tuple[Document, Ref]]


class Field(NamedTuple):
    key: str
    title: str
    read: Callable[[Document, Ref], str]
    write: Write
    placeholder: str = ""


def _staying(edit: Callable[[Document, Ref, str], Document]) -> Write:
    return lambda document, ref, text: (edit(document, ref, text), ref)


def _setting(name: str) -> Write:
    return _staying(
        lambda document, ref, text: edits.change(document, ref, **{name: with_greek(text)})
    )


def set_discount(document: Document, text: str) -> Document:
    discount_of(document, clean_text(text))
    return edits.change_model(document, discount=text)


NAME = Field(
    "name",
    _("Name"),
    lambda document, ref: document.states[ref.state].name,
    _staying(lambda document, ref, text: edits.rename_state(document, ref.state, spelt(text))),
)
STATE_REWARD = Field(
    "reward", _("Reward"), lambda d, ref: d.states[ref.state].reward, _setting("reward"), "0"
)
START = Field(
    "start",
    _("Start probability"),
    lambda document, ref: document.states[ref.state].start or "",
    _setting("start"),
    _("an equal share"),
)
ACTION_NAME = Field(
    "action",
    _("Action"),
    lambda d, ref: d.action(ref).name,
    _staying(lambda d, ref, text: edits.rename_action(d, ref, spelt(text))),
)
ACTION_REWARD = Field(
    "reward",
    _("Reward"),
    lambda document, ref: edits.action_reward(document.action(ref)),
    _staying(lambda d, ref, text: edits.set_action_reward(d, ref, with_greek(text))),
    "0",
)
ACTION = Field(
    "action",
    _("Action"),
    ACTION_NAME.read,
    lambda d, ref, text: edits.assign_action(d, ref, spelt(text)),
    _("none"),
)
PROBABILITY = Field(
    "probability",
    _("Probability"),
    lambda document, ref: document.arrow(ref).probability,
    _setting("probability"),
    _("the rest"),
)
ARROW_REWARD = Field(
    "reward", _("Reward"), lambda d, ref: d.arrow(ref).reward, _setting("reward"), "0"
)
OWN_ACTION_REWARD = Field(
    "action_reward",
    _("Action's reward"),
    lambda document, ref: document.action(ref).reward,
    _staying(lambda d, ref, text: edits.change(d, ref._replace(arrow=-1), reward=with_greek(text))),
    "0",
)
TARGET_NAME = Field(
    "target",
    _("New state"),
    lambda document, ref: document.states[document.arrow(ref).target].name,
    _staying(lambda d, ref, text: edits.rename_state(d, d.arrow(ref).target, spelt(text))),
)
TITLE = Field(
    "title",
    _("Title"),
    lambda document, _ref: document.title,
    _staying(lambda document, _ref, text: edits.change_model(document, title=text)),
)
DISCOUNT = Field(
    "discount",
    _("Discount γ"),
    lambda document, _ref: document.discount,
    _staying(lambda document, _ref, text: set_discount(document, with_greek(text))),
)


def chance(policy: str, title: str = "π(a | s)") -> Field:
    return Field(
        "chance",
        title,
        lambda document, ref: document.action(ref).chance(policy),
        _staying(
            lambda document, ref, text: policies.set_chance(document, policy, ref, with_greek(text))
        ),
        _("the rest"),
    )


def for_all(field: Field, refs: Sequence[Ref], title: str = "") -> Field:
    """One field for many things, which must be in order."""

    def texts(document: Document) -> set[str]:
        return {field.read(document, ref) for ref in refs if document.holds(ref)}

    def read(document: Document, _ref: Ref) -> str:
        return found.pop() if len(found := texts(document)) == 1 else ""

    def write(document: Document, whole: Ref, text: str) -> tuple[Document, Ref]:
        if not text.strip() and len(texts(document)) > 1:
            return document, whole
        if field is ACTION:
            document = edits.assign_actions(document, refs, spelt(text))
            stayed = all(map(document.holds, refs)) and len(texts(document)) == 1
            return document, whole if stayed else Ref(refs[0].state)
        for ref in refs:
            document, _now = field.write(document, ref, text)
        return document, whole

    return Field("all" if title else field.key, title or field.title, read, write, _("as they are"))


def inline_fields(document: Document, ref: Ref, new_target: bool, policy: str) -> list[Field]:
    """With a named policy on show, an action's chance under it can be typed too."""
    if ref.is_state:
        return [NAME, STATE_REWARD]
    chances = [chance(policy)] * bool(policy and document.action(ref).name)
    if document.grid:
        return chances
    if not ref.is_arrow:
        return [ACTION_NAME, OWN_ACTION_REWARD if document.continuous else ACTION_REWARD, *chances]
    fields = [ACTION, PROBABILITY, ARROW_REWARD]
    if document.action(ref).reward:
        fields.append(OWN_ACTION_REWARD)
    return [*fields, TARGET_NAME] if new_target else [*fields, *chances]


def title_of(field: Field, document: Document) -> str:
    is_cost = document.objective == "minimise"
    costs = {"reward": _("Cost"), "action_reward": _("Action's cost")}
    title = costs.get(field.key, field.title) if is_cost else field.title
    if not document.continuous:
        return title
    if field in (STATE_REWARD, OWN_ACTION_REWARD):
        return _("{reward} /time").format(reward=title)
    return {"probability": _("Rate"), "discount": _("Rate β")}.get(field.key, title)
