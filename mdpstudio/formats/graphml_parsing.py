"""The graphs in a GraphML file, with the line of each node and edge."""

from typing import Any
from xml.parsers import expat

from mdpstudio.errors import FileError
from mdpstudio.formats.contents import at_line
from mdpstudio.formats.graphs import Attributes, Edge, Graph, Node
from mdpstudio.i18n import _
from mdpstudio.model.limits import DEEPEST_NESTING, MOST_DEFAULTS
from mdpstudio.model.names import clean_text

_LABELS = "NodeLabel", "EdgeLabel"


def graphs_in(data: bytes) -> dict[str, Graph]:
    """By their ids. A graph within a node, which is a group in yEd, joins the one around it."""
    reader = _Reader()
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as error:
        reason = _("The XML is damaged: {reason}.").format(reason=expat.ErrorString(error.code))
        raise at_line(error.lineno, reason) from None
    except LookupError, ValueError:
        raise at_line(1, _("Its encoding cannot be read. Save it as UTF-8.")) from None
    for graph in reader.graphs.values():
        joined = {end for edge in graph.edges for end in (edge.source, edge.target)}
        graph.nodes[:] = [n for n in graph.nodes if n.key in joined or n.key not in reader.groups]
    return reader.graphs


class _Reader:
    def __init__(self) -> None:
        self.graphs: dict[str, Graph] = {}
        self.groups: set[Any] = set()
        self._graph = Graph({}, [], [])
        self._names: dict[str, str] = {}  # Of the keys, by their ids.
        self._defaults: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
        # Each open element: its tag, its XML attributes, and where data inside it goes.
        self._open: list[tuple[str, dict[str, str], Attributes]] = [("", {}, {})]
        self._text: list[str] = []
        self._data_depth = 0  # Inside <data>, a tag such as <node> is another program's.
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.specified_attributes = (
            True  # A DTD's defaults would be copied to every element.
        )
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entity

    def _fault(self, reason: str) -> FileError:
        return at_line(self.parser.CurrentLineNumber, reason)

    def _refuse_entity(self, *_details: object) -> None:
        raise self._fault(_("It declares an XML entity, which could expand without end."))

    def _start(self, name: str, given: dict[str, str]) -> None:
        tag, (parent, around, values) = name.rpartition(":")[2], self._open[-1]
        if len(self._open) > DEEPEST_NESTING:
            message = _("Its elements are nested more than {n} deep.")
            raise self._fault(message.format(n=DEEPEST_NESTING))
        if parent in _LABELS and (text := "".join(self._text).strip()):
            values.setdefault("label", text)  # yEd follows the text with more elements.
        self._text.clear()
        if self._data_depth or tag in ("data", "default"):
            self._data_depth += 1
            if tag == "Geometry":
                values.update(_centre(given))
        elif tag in ("node", "edge") and parent != "graph":
            raise self._fault(_("<{tag}> must be inside <graph>.").format(tag=tag))
        elif tag == "key":
            is_drawing = "yfiles.type" in given
            key = given.get("id", "")
            self._names[key] = "" if is_drawing else given.get("attr.name", key)
        elif tag == "graph" and len(self._open) > 2:
            self.groups.add(around.get("id") if parent == "node" else None)
            values = {}
        elif tag == "graph":
            values = dict(self._defaults[tag])
            key = clean_text(given.get("id", ""))
            key = key if key and key not in self.graphs else f"#{len(self.graphs) + 1}"
            self._graph = self.graphs[key] = Graph(values, [], [])
        elif tag in ("node", "edge"):
            values = dict(self._defaults[tag])
            self._add(tag, given, values, around.get("edgedefault") != "undirected")
        elif tag == "hyperedge":
            raise self._fault(_("A hyperedge cannot be read. Use an edge for each outcome."))
        elif tag == "port":
            values = {}
        self._open.append((tag, given, values))

    def _add(self, tag: str, given: dict[str, str], values: Attributes, is_directed: bool) -> None:
        line = self.parser.CurrentLineNumber
        for needed in ["id"] if tag == "node" else ["source", "target"]:
            if needed not in given:
                raise self._fault(_('<{tag}> needs "{name}".').format(tag=tag, name=needed))
        if tag == "node":
            self._graph.nodes.append(Node(given["id"], values, line))
        else:
            is_directed = given["directed"] in ("true", "1") if "directed" in given else is_directed
            self._graph.edges.append(
                Edge(given["source"], given["target"], values, is_directed, line)
            )

    def _end(self, _name: str) -> None:
        (tag, given, values), text = self._open.pop(), "".join(self._text).strip()
        self._text.clear()
        if not self._data_depth:
            return
        self._data_depth -= 1
        if not text:
            return
        if tag in _LABELS:
            values.setdefault("label", text)
        elif self._data_depth:
            return
        elif tag == "data":
            key = given.get("key", "")
            if name := self._names.get(key, key):
                values[name] = text
        elif name := self._names.get((key_of := self._open[-1][1]).get("id", ""), ""):
            for domain, defaults in self._defaults.items():
                if key_of.get("for", "all") in (domain, "all"):
                    defaults[name] = text
                if len(defaults) > MOST_DEFAULTS:
                    message = _("More than {n} of its keys have a default.")
                    raise self._fault(message.format(n=MOST_DEFAULTS))


def _centre(box: dict[str, str]) -> Attributes:
    """yEd gives the top left corner, with y pointing down."""
    try:
        x, y, width, height = (float(box.get(key, 0)) for key in ("x", "y", "width", "height"))
    except ValueError:
        return {}
    return {"x": x + width / 2, "y": -y - height / 2}
