"""Shortens long names so that they can still be told apart."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

_SHORTEST_PIECE = 5


def distinct_labels(names: Iterable[str], limit: int) -> dict[str, str]:
    """Return for each name a label of at most `limit` characters that no other name has.

    A name that fits is its own label. A longer one keeps its end, and the places where it first differs
    from the names like it. If there is no room for all of those, it gets a number.
    """
    labels = {name: name for name in names}
    taken = {name for name in labels if len(name) <= limit}
    pending: list[tuple[list[str], list[int]]] = [(sorted(labels.keys() - taken), [])]
    while pending:
        group, earlier = pending.pop()
        shared = commonprefix(group) if len(group) > 1 else ""  # noqa: RUF071 (names, not paths)
        places = [*earlier, len(shared)]
        can_show_more = places[-1] not in earlier and limit // (len(places) + 2) > _SHORTEST_PIECE
        alike = defaultdict(list)
        for name in group:
            alike[_excerpt(name, sorted(places), limit)].append(name)
        for label, sharing in alike.items():
            if len(sharing) > 1 and can_show_more:
                pending.append((sharing, places))
                continue
            number = 1
            for name in sharing:
                labels[name] = label
                while labels[name] in taken:
                    number += 1
                    labels[name] = f"{label[: max(limit - len(str(number)) - 3, 0)]} ({number})"
                taken.add(labels[name])
    return labels


def _excerpt(name: str, places: list[int], limit: int) -> str:
    """Return the text at each of the places, then as much of the name's end as fits."""
    width = max(limit // (len(places) + 1) - 1, 1)
    label, shown_to = "", 0
    for place in places:
        start = max(_word_start(name, place, width // 2), shown_to)
        if len(label) + 1 + len(name) - start <= limit:
            break
        end = max(start + width, shown_to) if place >= shown_to else shown_to
        label += ("…" if start > shown_to else "") + name[start:end]
        shown_to = end
    return f"{label}…{name[len(name) - (limit - len(label) - 1) :]}"


def _word_start(name: str, place: int, reach: int) -> int:
    """Return where the word at `place` starts, looking back at most `reach` characters."""
    before = name[max(place - reach, 0) : place]
    return place - len(re.split(r"[\s/\\:>]", before)[-1])
