"""A belief, as actions move it and observations correct it; by hand, or under the best policy."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import rounded, short_text
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.bounding import first_action, start_notice
from mdpstudio.teaching.charts import Chart, Series, value_scale
from mdpstudio.teaching.listings import Listing, state_column
from mdpstudio.teaching.spans import note
from mdpstudio.teaching.studies.bayes import correction_lines, prediction_lines
from mdpstudio.teaching.studies.hidden_values import hidden_of, taken_in
from mdpstudio.teaching.studies.plans import Plans
from mdpstudio.teaching.studies.shown import History, Shown, number_column
from mdpstudio.teaching.studies.study import NO, SEED, Look, Setting, Study
from mdpstudio.teaching.studies.trees import following, grown, outcomes

_TRUTH = Setting("shows_state", _("Show the true state"), NO)
_MOST_TURNS = 200  # Of an action or an observation.
_PLANS: WeakKeyDictionary[object, Plans | None] = WeakKeyDictionary()


class _Turn(NamedTuple):
    name: str
    choice: int  # The action or the observation.
    belief: Floats  # After it.


class Believing(Study):
    name, title = "belief", _("Choose each action and observation")
    ending = _("To the end")

    def __init__(self, checked: Checked, policy: str, texts: Mapping[str, str]) -> None:
        super().__init__(checked, policy, texts)
        self.hidden, self._reach = hidden_of(checked), 0
        if checked.meaning not in _PLANS:
            _PLANS[checked.meaning] = Plans.of(self.hidden)
        self.plans = _PLANS[checked.meaning]

    @property
    def reach(self) -> int:
        return self._reach

    def towards_end(self, look: Look) -> Shown:
        return replace(self.at(len(look.history), look), is_last=True)

    def at(self, step: int, look: Look) -> Shown:
        """Beyond what has been chosen, it takes the best action and the likeliest observation."""
        hidden, turns, refusal = self.hidden, [_Turn("", 0, self.hidden.start)], ""
        for place in range(min(step, _MOST_TURNS)):
            belief, is_seeing = turns[-1].belief, place % 2 == 1
            names = hidden.observations if is_seeing else hidden.actions
            options = outcomes(hidden, belief, turns[-1].choice if is_seeing else None)
            if not options:
                break
            if place < len(look.history):
                name = look.history[place]
            else:
                name = names[
                    max(options, key=options.__getitem__) if is_seeing else self.best(belief)
                ]
            if name not in names or (choice := names.index(name)) not in options:
                text = (
                    _('"{name}" has probability 0 here, so the belief stays as it is.')
                    if is_seeing
                    else _('"{name}" cannot be taken here.')
                )
                refusal = text.format(name=name)
                break
            turns.append(
                _Turn(
                    name,
                    choice,
                    following(hidden, belief, choice, turns[-1].choice if is_seeing else None),
                )
            )
        history = tuple(turn.name for turn in turns[1:])
        whole = history if refusal or len(history) > len(look.history) else look.history
        self._reach = len(whole)
        return self._shown(turns, whole, look, refusal)

    def best(self, belief: Floats) -> int:
        return self.plans.best(belief) if self.plans else self.hidden.meant(0, belief)

    def _shown(self, turns: list[_Turn], whole: History, look: Look, refusal: str) -> Shown:
        hidden, step, now = self.hidden, len(turns) - 1, turns[-1]
        model, is_predicted, keys = hidden.model, step % 2 == 1, list(self.document.states)
        selected = keys.index(look.selected) if look.selected in keys else None
        choices = hidden.choices(now.belief)
        if self.plans:
            self.plans.allow_time()
        if is_predicted:
            title = (
                _("Predicted, after {action}").format(action=now.name)
                if now.name
                else _("Predicted")
            )
            lines = prediction_lines(hidden, turns[-2].belief, now.choice, selected)
        elif step:
            title = _("Corrected, on observing {name}").format(name=now.name)
            lines = correction_lines(
                hidden, turns[-2].belief, turns[-2].choice, now.choice, selected
            )
        else:
            title, lines = (
                _("The starting belief"),
                [note(_("Take an action to predict, and then observe to correct."))],
            )
        columns = [
            state_column(model.states, 90),
            *[number_column(_("Before"), turn.belief) for turn in turns[-2:-1]],
            number_column(_("Belief"), now.belief, True),
        ]
        beliefs = np.array([turn.belief for turn in turns])
        likeliest = np.sort(np.argsort(-beliefs.max(axis=0), kind="stable")[:6]).tolist()
        series = [
            Series(model.states[s], np.arange(step + 1) / 2, beliefs[:, s]) for s in likeliest
        ]
        offered = hidden.observations if is_predicted else [hidden.actions[a] for a in choices]
        return Shown(
            self.document,
            step=step,
            title=title,
            setting=f"γ = {short_text(model.discount)} · " + _("the states show the belief"),
            accuracy=self._worth(now.belief) if choices and not is_predicted else "",
            remarks=start_notice(hidden),
            is_last=not offered or step == _MOST_TURNS,
            lines=[note(refusal)] if refusal else lines,
            listing=Listing(len(model.states), columns),
            chart=Chart(
                series,
                value_scale(np.array([0, max(step / 2, 5)])),
                value_scale(np.array([0.0, 1])),
                _("By step:"),
            ),
            trees=grown(hidden, self.plans, whole[:step], look.opened),
            numbers=now.belief,
            are_levels=True,
            quantity=_("belief"),
            taken=taken_in(hidden, now.choice, turns[-2].belief) if is_predicted else {},
            history=whole,
            prompt=refusal
            or (_("What is observed?") if is_predicted else _("Which action?") * bool(choices)),
            offers=offered,
        )

    def _worth(self, belief: Floats) -> str:
        if self.plans is None:
            return _("It has values only with a finite horizon")
        worth = self.plans.value(belief)
        text = (
            _("Best: {action}, worth {v}") if worth.is_optimal else _("Best found: {action}, {v}")
        )
        action = self.hidden.actions[self.best(belief)] or "→"
        return text.format(action=action, v=self.plans.text(worth))


class Following(Believing):
    name, title = "follow-policy", _("Simulate the best policy")
    settings = SEED, _TRUTH

    def __init__(self, checked: Checked, policy: str, texts: Mapping[str, str]) -> None:
        super().__init__(checked, policy, texts)
        self._names, self._states, self._returns = zip(*self._sampled(), strict=True)

    def _sampled(self) -> Iterator[tuple[str, int, float]]:
        """The start, and then each action and observation, with the true state and the return."""
        hidden, rng = self.hidden, np.random.default_rng(int(self.number(SEED)))
        model, belief, gamma = hidden.model, hidden.start, float(hidden.model.discount)
        final = model.r[model.first_row[:-1]] * model.terminal
        state = int(rng.choice(len(belief), p=belief))
        gained = float(final[state])
        yield "", state, gained
        for time in range(_MOST_TURNS // 2):
            if model.terminal[state]:
                return
            # The start's own plan, so that a seed's run does not depend on what was looked at.
            action = (
                first_action(hidden, self.plans.first.vectors, belief)
                if self.plans
                else self.best(belief)
            )
            arrows = model.arrows(hidden.row[action, state])
            arrow = arrows.start + rng.choice(
                arrows.stop - arrows.start, p=model.probability[arrows]
            )
            state = int(model.target[arrow])
            gained += gamma**time * float(model.reward[arrow] + gamma * final[state])
            yield hidden.actions[action], state, gained
            seen = int(rng.choice(len(hidden.observations), p=hidden.O[action, state]))
            yield hidden.observations[seen], state, gained
            belief = following(hidden, hidden.predicted(belief, action), seen, action)

    @property
    def reach(self) -> int:
        return len(self._names) - 1

    def towards_end(self, look: Look) -> Shown:
        return self.at(self.reach, look)

    def at(self, step: int, look: Look) -> Shown:
        step = min(step, self.reach)
        shown = super().at(step, look._replace(history=self._names[1:]))
        steps, is_shown = (step + 1) // 2, self.is_on(_TRUTH)
        # A reward can give the state away, so the return is shown only with it, or at the end.
        text = ngettext("Return {g} after {n} step", "Return {g} after {n} steps", steps)
        is_told = is_shown or step == self.reach
        return replace(
            shown,
            accuracy=text.format(g=rounded(self._returns[step]), n=steps)
            if is_told
            else shown.accuracy,
            remarks=[
                *shown.remarks,
                *[_("No policy was found, so it takes the first action.")] * (not self.plans),
            ],
            is_last=step == self.reach,
            here=self._states[step] if is_shown else None,
            history=(),
            prompt="",
            offers=(),
        )
