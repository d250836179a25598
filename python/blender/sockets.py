"""Following a node tree's links, through groups, reroutes and muted nodes."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy


@dataclass(frozen=True)
class Socket:
    """With the group nodes that it lies within, the outermost first."""

    own: Any
    groups: tuple[Any, ...] = ()

    @property
    def node(self) -> Any:
        return self.own.node

    @property
    def kind(self) -> str:
        """The type of the node that it is an output of. An input has none."""
        return str(self.node.type) if self.own.is_output else ""

    def __getitem__(self, name: str) -> "Socket":
        """What feeds an input of its node."""
        if (found := self.get(name)) is None:
            raise KeyError(f"{self.node.name} has no input {name}")
        return found

    def get(self, name: str) -> "Socket | None":
        return next((source(it, self.groups) for it in self.node.inputs if it.enabled and name in (it.identifier, it.name)), None)

    def feeders(self) -> list["Socket"]:
        return [source(it, self.groups) for it in self.node.inputs if it.enabled] if self.kind else []

    def upstream(self, seen: "set[Socket] | None" = None) -> Iterator["Socket"]:
        """Itself, and once each, all that feeds it."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            yield self
            for it in self.feeders():
                yield from it.upstream(seen)

    def address(self) -> dict[str, Any]:
        """How another process finds this output in a copy of the tree."""
        return {"groups": [it.name for it in self.groups], "node": self.node.name, "output": self.own.identifier}

    def digest(self) -> str:
        """It changes with all that its value depends on, but the pixels of images."""
        parts = [(it.kind, it.own.identifier, settings_of(it.own), it.kind and settings_of(it.node), [own.own.identifier for own in it.feeders()]) for it in self.upstream()]
        return hashlib.sha1(repr(parts).encode()).hexdigest()


def source(socket: Any, groups: tuple[Any, ...] = ()) -> Socket:
    """The output that feeds an input, or else the input that holds its value."""
    link = next((it for it in socket.links if it.is_valid and not it.is_muted and it.from_socket.enabled), None)
    if link is None:
        return Socket(socket, groups)
    node, output = link.from_node, link.from_socket
    if node.mute or node.type == "REROUTE":
        through = [it.from_socket for it in node.internal_links if it.to_socket == output] if node.mute else node.inputs
        found = source(through[0], groups) if through else None
        return found if found and found.kind else Socket(socket, groups)
    if node.type == "GROUP":
        ends = [it for it in node.node_tree.nodes if it.type == "GROUP_OUTPUT" and it.is_active_output] if node.node_tree else []
        return source(by_identifier(ends[0].inputs, output), (*groups, node)) if ends else Socket(socket, groups)
    if node.type == "GROUP_INPUT" and groups:
        return source(by_identifier(groups[-1].inputs, output), groups[:-1])
    return Socket(output, groups)


def by_identifier(sockets: Any, like: Any) -> Any:
    return next(it for it in sockets if it.identifier == like.identifier)


def output_of(owner: Any) -> Socket | None:
    """Stands for the output node of a material, a world or a light."""
    has_nodes = owner.node_tree and (bpy.app.version >= (5, 0) or owner.use_nodes)
    node = owner.node_tree.get_output_node("CYCLES") if has_nodes else None
    return Socket(node.inputs[0]) if node else None


def settings_of(value: Any, depth: int = 5) -> Any:
    """Plain values, without those that every node or socket has, such as its place in the editor."""
    if isinstance(value, bpy.types.ID):
        return value.name_full, getattr(value, "filepath", None), settings_of(getattr(value, "colorspace_settings", None))
    if isinstance(value, bpy.types.bpy_struct):
        common = bpy.types.NodeSocket if isinstance(value, bpy.types.NodeSocket) else bpy.types.Node
        skipped = common.bl_rna.properties.keys() if isinstance(value, common) else ["rna_type", "select"]
        return depth and [settings_of(getattr(value, it), depth - 1) for it in value.bl_rna.properties.keys() if it not in skipped]  # noqa: SIM118
    if value is None or isinstance(value, str | int | float | set):
        return value
    return [settings_of(it, depth) for it in value]
