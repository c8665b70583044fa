"""The rows of parameterised tests, as far as their annotations list them."""

import csv

from ...model.terms import FALSE, NULL, TRUE, Term, lit, name, node
from ..lowering import number

Row = tuple[Term, ...]
_CONSTANTS = {"true": TRUE, "false": FALSE, "": NULL}


def listed(value: Term | None) -> Row:
    """Return the elements of an annotation's array, which may be written as its one element."""
    return () if value is None else value.args if value.op == "list" else (value,)


def rows_of_source(label: str, options: dict[str, Term], parameters: Row) -> list[Row]:
    """Return the rows that one of JUnit's argument sources gives; none for any other annotation."""
    match label:
        case "ValueSource":
            return [(value,) for values in options.values() for value in listed(values)]
        case "NullSource" | "EmptySource" | "NullAndEmptySource":
            return [(value,) for word, value in (("Null", NULL), ("Empty", lit(""))) if word in label]
        case "EnumSource" if options.get("mode", name("INCLUDE")).label == "INCLUDE":
            return [(name(str(each.value)),) for each in listed(options.get("names"))]
        case "CsvSource":
            block = options.get("textBlock", NULL).text or ""
            lines = [lit(line) for line in map(str.strip, block.splitlines()) if line[:1] not in ("", "#")]
            separator = (options.get("delimiter") or options.get("delimiterString") or NULL).text or ","
            rows = [_cells(line, separator, parameters) for line in (*listed(options.get("value")), *lines)]
            return rows[options.get("useHeadersInDisplayName") == TRUE :]
    return []


def _cells(line: Term, separator: str, parameters: Row) -> Row:
    if line.text is None:
        return tuple(node("index", line, lit(at)) for at in range(len(parameters)))
    text = " ".join(line.text.replace(separator, "\x1f").splitlines())[: csv.field_size_limit()]
    cells = next(csv.reader([text], delimiter="\x1f", quotechar="'", skipinitialspace=True), [])
    return tuple(
        _converted(cell.strip().replace("\x1f", separator), parameter.ref == "String")
        for cell, parameter in zip(cells, parameters, strict=False)
    )


def _converted(cell: str, is_text: bool) -> Term:
    if is_text:
        return lit(cell)
    value = _CONSTANTS.get(cell) or number(cell)
    return value if value.op == "lit" else lit(cell)
