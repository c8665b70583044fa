"""What Rails and Rack call the statuses of a response."""

from http import HTTPStatus

from ...model.terms import Term, attr, call, lit, mapping, name, node

_STATUSES = {key.lower(): int(code) for key, code in HTTPStatus.__members__.items()} | {
    "unprocessable": 422,
    "unprocessable_content": 422,
    "payload_too_large": 413,
    "content_too_large": 413,
}
_CLASSES = {"success": 200, "successful": 200, "redirect": 300, "error": 500, "server_error": 500}


def is_status(word: str) -> bool:
    return word in _STATUSES or word in _CLASSES


def code_of(status: Term) -> Term:
    """Return the number of a status that is given by its name; any other as it is."""
    return lit(_STATUSES[status.text]) if status.text in _STATUSES else status


def has_status(response: Term, status: Term) -> Term:
    """Return the condition that a response has a status, or one of a class of them."""
    if low := _CLASSES.get(status.text or ""):
        anywhere = [redirect(call(attr(name("expect"), "anything")))] if low == 300 else []
        return node("in", attr(response, "status"), node("list", *map(lit, range(low, low + 9)), *anywhere))
    return node("==", attr(response, "status"), code_of(status))


def redirect(address: Term) -> Term:
    """Return a redirect as a value of the status, so that it compares with any other outcome of a request."""
    return mapping({"redirect to": address})
