"""The table of studies: which a document offers, under each tab. Each is imported when needed."""

from collections.abc import Mapping
from importlib import import_module

from mdpstudio.model.document import Document
from mdpstudio.model.scene import Tab
lazy from mdpstudio.teaching.studies.study import Study

_REGULATOR: Mapping[Tab, str] = {"solve": "regulator.Riccati"}
_RULE: Mapping[Tab, str] = {"solve": "endless.Exploration"}
_TIMED: Mapping[Tab, str] = {
    "solve": "timed_values.Uniformisation timed_values.AverageRate timed_values.TimeStep",
    "simulate": "timed_paths.SamplePath",
    "analyse": "timed_paths.Transient",
}
_HIDDEN: Mapping[Tab, str] = {
    "solve": "hidden_values.PointBased hidden_values.AlphaVectors",
    "simulate": "believing.Believing believing.Following",
}


def studies_for(document: Document, tab: Tab, fully_observed: bool = False) -> list[type[Study]]:
    """None, for a model that the usual methods serve."""
    kinds = (
        (document.regulator, _REGULATOR),
        (document.rule, _RULE),
        (document.continuous, _TIMED),
        (document.observations and not fully_observed, _HIDDEN),
    )
    names = next((table.get(tab, "") for applies, table in kinds if applies), "")
    pairs = [name.split(".") for name in names.split()]
    return [getattr(import_module(f"{__package__}.{module}"), name) for module, name in pairs]
