"""Good first policies for large models. They change how long a solve takes, not its result."""

from mdpstudio.model.model import Ints
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.float_chain import DENSE_STATES
from mdpstudio.solvers.graphs import end_components, heading_for


def first_policy(bellman: Bellman) -> Ints:
    """Head for the largest reward: policy iteration would learn of it a few states a round."""
    policy, r = bellman.greedy(bellman.r), bellman.r
    if bellman.n_states <= DENSE_STATES or len(r) == bellman.n_states:
        return policy
    goal = r == r.max()
    if goal.sum() > bellman.n_states / 4:  # An everyday reward is no destination.
        return policy
    return heading_for(bellman, goal, ~bellman.ends, policy)


def staying_in_gaining_loops(bellman: Bellman, policy: Ints) -> Ints:
    """In floats, a policy that ends after 1e15 steps looks as good as one that never ends."""
    rows, _label = end_components(bellman, bellman.r >= 0)
    paying = rows & (bellman.r > 0)
    return heading_for(bellman, paying, rows, policy) if paying.any() else policy
