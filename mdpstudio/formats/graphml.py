"""GraphML, as the table of formats calls on it. Recognising it loads nothing more."""

import html
import re
from collections.abc import Iterator
from typing import Any

from mdpstudio.errors import FileError
from mdpstudio.formats.cargo import Cargo
from mdpstudio.formats.contents import Contents, Source, Written, chosen, listed
from mdpstudio.formats.graphs import Attributes, Graph, graph_of, plain
from mdpstudio.formats.identifiers import Spelling, identifiers
from mdpstudio.i18n import _
from mdpstudio.model.limits import LONGEST_NAME
lazy from mdpstudio.formats.graph_reading import from_graph
lazy from mdpstudio.formats.graphml_parsing import graphs_in

# The schema makes an id an XML name token, and some programs insist on that.
_TOKEN = "A-Za-z0-9_.:\u4e00-\u9fa5-"
_IDS = Spelling(_TOKEN, _TOKEN, LONGEST_NAME)


def recognises(source: Source) -> bool:
    head = source.head.replace("\0", "").lstrip("\ufffd \t\n")  # UTF-16 too.
    return head.startswith("<") and bool(re.search(r"<(\w+:)?graphml\b|<!DOCTYPE graphml", head))


def read(source: Source) -> Contents:
    graphs = graphs_in(source.data)
    if not graphs:
        raise FileError(_("It holds no graph."))
    others = list(graphs)
    name = others.pop(chosen(source, others) if len(others) > 1 else 0)
    model, notices, _others = from_graph(graphs[name])
    message = _('The graph "{name}" is read. The file also holds: {names}.')
    picked = [message.format(name=name, names=listed(others))] * bool(others)
    return Contents(model, [*picked, *notices], others)


def write(cargo: Cargo) -> Written:
    graph, notices = graph_of(cargo)
    return Written("".join(line + "\n" for line in _lines(graph)).encode(), notices)


def _lines(graph: Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    items: dict[str, Any] = {"graph": [graph], "node": graph.nodes, "edge": graph.edges}
    for domain, each in items.items():
        for name, value in {k: x for item in each for k, x in item.attributes.items()}.items():
            kind = {bool: "boolean", str: "string"}.get(type(value), "double")
            meaning = f'for="{domain}" attr.name="{name}" attr.type="{kind}"'
            yield f'  <key id="{_key(domain, name)}" {meaning}/>'
    yield '  <graph edgedefault="directed">'
    yield "    " + _data("graph", graph.attributes)
    ids = identifiers([str(node.key) for node in graph.nodes], "s", _IDS)
    for node in graph.nodes:
        yield f'    <node id="{ids[str(node.key)]}">{_data("node", node.attributes)}</node>'
    for number, edge in enumerate(graph.edges):
        ends = f'source="{ids[str(edge.source)]}" target="{ids[str(edge.target)]}"'
        yield f'    <edge id="{number}" {ends}>{_data("edge", edge.attributes)}</edge>'
    yield "  </graph>"
    yield "</graphml>"


def _key(domain: str, name: str) -> str:
    # Gephi knows a node's label, x and y by these very ids.
    return name if domain == "node" else f"{domain}_{name}"


def _data(domain: str, attributes: Attributes) -> str:
    pairs = plain(attributes).items()
    return "".join(f'<data key="{_key(domain, name)}">{_text(x)}</data>' for name, x in pairs)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else html.escape(str(value), False)
