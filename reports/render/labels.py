"""Shortens long names so that they can still be told apart."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

_SHORTEST_PIECE = 6
_SEPARATORS = " /\\:>"
_PATH = re.compile(r"[^\s/]*/\S*")


def distinct_labels(names: Iterable[str], limit: int) -> dict[str, str]:
    """Return for each name a label of at most `limit` characters that no other name has.

    A name that fits is its own label. A longer one keeps its end, and the places where it first differs
    from the names like it. If there is no room for all of those, it gets a number.
    """
    labels = {name: name for name in names}
    taken = {name for name in labels if len(name) <= limit}
    for label, sharing in _names_by_excerpt(sorted(labels.keys() - taken), limit).items():
        number = 1
        for name in sharing:
            labels[name] = label
            while labels[name] in taken:
                number += 1
                labels[name] = f"{label[: max(limit - len(str(number)) - 3, 0)]} ({number})"
            taken.add(labels[name])
    return labels


def _names_by_excerpt(names: list[str], limit: int) -> dict[str, list[str]]:
    """Group the names by their excerpts, which show more places until they differ or are full."""
    # The end of a path says most. Any other name keeps its start too, less what all of them share.
    start = _first_difference([name for name in names if not _PATH.fullmatch(name)])
    places = {name: set() if _PATH.fullmatch(name) else {start} for name in names}
    most = limit // _SHORTEST_PIECE - 1
    while True:
        alike = defaultdict(list)
        for name in names:
            alike[_excerpt(name, sorted(places[name]), limit)].append(name)
        additions = [
            (name, place)
            for sharing in alike.values()
            if len(sharing) > 1
            for place in [_first_difference(sharing)]
            for name in sharing
            if place not in places[name] and len(places[name]) < most
        ]
        if not additions:
            return alike
        for name, place in additions:
            places[name].add(place)


def _first_difference(names: list[str]) -> int:
    return len(commonprefix(names)) if len(names) > 1 else 0  # noqa: RUF071 (by character, on purpose)


def _excerpt(name: str, places: list[int], limit: int) -> str:
    """Return the text at each of the places, then as much of the name's end as fits. Cuts avoid words."""
    width = max(limit // (len(places) + 1) - 1, 1)
    label, shown_to, end_from = "", 0, len(name)
    for place in places:
        if place < shown_to:
            continue
        start = max(max(_cuts(name, place - width * 2 // 3, place), default=place), shown_to)
        if len(label) + 1 + len(name) - start <= limit:
            end_from = start
            break
        end = max(_cuts(name, max(place, start + width // 3) + 1, start + width), default=start + width)
        label += ("…" if start > shown_to else "") + name[start:end]
        shown_to = end
    room = limit - len(label) - 1
    start = len(name) - room
    start = min(_cuts(name, start, min(start + room // 2, end_from)), default=start)
    return f"{label}…{name[start:]}"


def _cuts(name: str, first: int, last: int) -> list[int]:
    """Return the places from `first` to `last` at which a word or a part of a path starts."""
    return [
        at for at in range(max(first, 0), min(last, len(name)) + 1) if not at or name[at - 1] in _SEPARATORS
    ]
