"""To and from the graphs of networkx."""

from typing import Any

lazy import networkx

from mdpstudio.errors import InputError
from mdpstudio.formats.graphs import CREATOR, Edge, Graph, Node, plain
from mdpstudio.i18n import _


def from_network(network: Any) -> Graph:
    if not hasattr(network, "is_multigraph"):
        message = _("Expected a networkx graph, not {kind}.")
        raise InputError(message.format(kind=type(network).__name__))
    # networkx leaves a GraphML file's defaults among the attributes of the whole graph.
    whole: dict[str, Any] = dict(network.graph)
    is_directed = network.is_directed()
    of_nodes, of_edges = (
        whole.pop(key) if isinstance(whole.get(key), dict) else dict[str, Any]()
        for key in ("node_default", "edge_default")
    )
    if network.is_multigraph() and whole.get("creator") == CREATOR:
        keyed = list(network.edges(keys=True, data=True))
        if all(isinstance(edge[2], int) for edge in keyed):
            keyed.sort(key=lambda edge: edge[2])
        edges = [(u, v, data) for u, v, _key, data in keyed]
    else:
        edges = network.edges(data=True)
    return Graph(
        whole,
        [Node(key, of_nodes | data) for key, data in network.nodes(data=True)],
        [Edge(u, v, of_edges | data, is_directed) for u, v, data in edges],
    )


def network_of(graph: Graph) -> Any:
    network = networkx.MultiDiGraph(**plain(graph.attributes))
    network.add_nodes_from((node.key, plain(node.attributes)) for node in graph.nodes)
    # The key is the edge's number: networkx lists edges by target, which would reorder actions.
    network.add_edges_from(
        (edge.source, edge.target, key, plain(edge.attributes))
        for key, edge in enumerate(graph.edges)
    )
    return network
