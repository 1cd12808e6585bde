"""Finds the controls of the reference among the widgets of Tracelode's tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Box = Sequence[float]
"""Left, top, right and bottom edge."""


@dataclass(frozen=True, eq=False)
class Control:
    role: str
    name: str
    bounds: Box
    leaves: bool
    """Whether it is a download or a link to another origin, which the explorer must not use."""


@dataclass(frozen=True, eq=False)
class Widget:
    kind: str
    names: tuple[str, ...]
    bounds: Box
    usable: bool


def widgets_of(nodes: list[dict[str, Any]]) -> list[Widget]:
    """Reads the `widgets` of a screen, nested or flat."""
    widgets = []
    for node in nodes:
        kind = node.get("class", "")
        names = tuple(node[key] for key in ("text", "description") if node.get(key))
        usable = kind == "select" or any(node.get(key) for key in ("clickable", "checkable", "editable"))
        widgets += [
            Widget(kind, names, node.get("bounds", (0, 0, 0, 0)), usable),
            *widgets_of(node.get("children", [])),
        ]
    return widgets


def match(controls: list[Control], widgets: list[Widget]) -> tuple[list[Control], list[Control]]:
    """Returns the controls that only their name found, and those that are missing."""
    # Equal bounds may serve two controls, as a tab and the link that fills it are one place to click.
    free, rest = dict.fromkeys(widgets), []
    for control in controls:
        same = [w for w in widgets if _serves(w, control) and _overlap(w.bounds, control.bounds) >= 0.5]
        if same:
            free.pop(max(same, key=lambda w: (w in free, _overlap(w.bounds, control.bounds))), None)
        else:
            rest.append(control)

    # The weaker tests use a widget up, or one "Edit" would stand for those of all rows.
    def claim(control: Control, test: Callable[[Widget, Control], bool]) -> bool:
        widget = next((w for w in free if _serves(w, control) and test(w, control)), None)
        if widget:
            del free[widget]
        return widget is not None

    rest = [control for control in rest if not claim(control, _lies_within)]
    by_name = [control for control in rest if claim(control, _is_namesake)]
    return by_name, [control for control in rest if control not in by_name]


def behind_modal(widgets: list[Widget], inside: list[Box], outside: list[Box]) -> list[Widget]:
    """The usable widgets that fit an element outside the modal better than any of its own."""

    def fit(widget: Widget, boxes: list[Box]) -> float:
        return max(_overlap(widget.bounds, box) for box in boxes)

    return [widget for widget in widgets if widget.usable and fit(widget, outside) > fit(widget, inside)]


def _serves(widget: Widget, control: Control) -> bool:
    return widget.usable or control.leaves


def _lies_within(widget: Widget, control: Control) -> bool:
    return _shared(widget.bounds, control.bounds) > 0.9 * _area(widget.bounds)


def _is_namesake(widget: Widget, control: Control) -> bool:
    return any(name.casefold().split() == control.name.casefold().split() for name in widget.names if name.strip())


def _area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared(a: Box, b: Box) -> float:
    return _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = _shared(a, b)
    return shared and shared / (_area(a) + _area(b) - shared)
