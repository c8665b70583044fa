"""Damages a report in the ways that no reader may crash on."""

import re

SWAPS, FLIPS = 80, 20
NUMBERS = ["-1", "2147483648", "99999999999999999999", "1e308", "1e999", "NaN", "9" * 5000]
TEXTS = [
    "",
    " ",
    r"a\ud800",
    r"a\u0000",
    "0001-01-01T00:00:00+23:00",
    "9999-12-31T23:59:59-23:00",
    "../..",
    "²",
]
JSON_VALUES = [*NUMBERS, *(f'"{text}"' for text in TEXTS), "null", "true", "[]", "{}", "[null]", '{"a": [1]}']
PLAIN_VALUES = [*NUMBERS, *TEXTS, "&#0;", "&#xD800;", "\0", "&nbsp;"]
# Where values stand: scalars and innermost lists and objects, attributes and texts, cells.
JSON_PLACES = (r'(?<=: )(?:"(?:[^"\\]|\\.)*"|[\w.]+)', r"\{[^{}]*\}", r"\[[^\[\]]*\]")
PLACES = {".xml": (r'(?<==")[^"]*', r"(?<=>)[^<]+"), ".csv": (r"[^,\n]+",)}


def mutants(ending, text, chance):
    spans = [found.span() for place in PLACES.get(ending, JSON_PLACES) for found in re.finditer(place, text)]
    swaps = [
        (*span, value) for span in spans for value in (PLAIN_VALUES if ending in PLACES else JSON_VALUES)
    ]
    for start, end, value in chance.sample(swaps, min(SWAPS, len(swaps))):
        yield (text[:start] + value + text[end:]).encode()
    for _ in range(FLIPS):
        data = bytearray(text.encode())
        data[chance.randrange(len(data))] = chance.choice([0, 0xFF, 0xED, *b'"<{,9', chance.randrange(256)])
        yield bytes(data)


def saved(contents, ending, folder):
    """Each in a folder of its own, so that none is taken for a part of another."""
    paths = [folder / f"{number}/report{ending}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.parent.mkdir()
        path.write_bytes(content)
    return paths
