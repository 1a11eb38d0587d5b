"""One random edit of any kind."""

from contextlib import suppress

from mdpstudio.editing import edits, forms, policies
from mdpstudio.editing.fixes import fixes_for
from mdpstudio.errors import InputError
from mdpstudio.model.document import Ref
from mdpstudio.model.validation import check

TEXTS = ["", "", "a", "b", " a ", "1/3", "0.33", "1", "-2", "20%", "x+", "é\t\x00"]


def random_edit(document, rng):
    policy = rng.choice(["", *document.policies])
    if rng.random() < 0.08:
        return _policy_edit(document, policy, rng)

    def point():
        return complex(rng.uniform(0, 900), rng.uniform(0, 600))

    keys = list(document.states)
    if len(keys) < 2 or rng.random() < 0.1:
        return edits.add_state(document, point())[0]
    refs = [Ref(key) for key in keys]
    for key in keys:
        for index, action in enumerate(document.states[key].actions):
            refs += [Ref(key, index, arrow) for arrow in range(-1, len(action.arrows))]
    ref, some, text = rng.choice(refs), rng.sample(keys, 2), rng.choice(TEXTS)
    fixes = [fix for problem in check(document).problems for fix in fixes_for(problem, document)]
    field = rng.choice(
        [
            *forms.inline_fields(document, ref, ref.is_arrow and rng.random() < 0.5, policy),
            forms.DISCOUNT,
        ]
    )
    choices = [
        *[lambda: edits.add_arrow(document, *rng.choices(keys, k=2), rng.choice(["", "a", "b"]))[0]]
        * 4,
        *[lambda: field.write(document, ref, text)[0]] * 4,
        lambda: edits.move_states(document, some, point() / 9),
        lambda: edits.toggle_terminal(document, some[:1]),
        lambda: edits.toggle_start(document, some),
        lambda: edits.change(document, ref, label=point() / 9),
        lambda: edits.straighten(document, [ref]),
        lambda: edits.delete(document, rng.sample(refs, 1)),
        lambda: edits.change_model(document, objective=rng.choice(["maximise", "minimise"])),
        lambda: rng.choice(fixes).apply(document) if fixes else document,
    ]
    with suppress(InputError):
        return rng.choice(choices)()
    return document


def _policy_edit(document, policy, rng):
    if not policy:
        return policies.add_policy(document, "Policy", {})[0]
    actions = [Ref(k, i) for k, s in document.states.items() for i in range(len(s.actions))]
    if actions and rng.random() < 0.7:
        return policies.choose_action(document, policy, rng.choice(actions), rng.random() < 0.5)
    if "Renamed" in document.policies:
        return policies.delete_policy(document, policy)
    return policies.rename_policy(document, policy, "Renamed")
