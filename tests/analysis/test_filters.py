from datetime import timedelta

import pytest
from histories import LOOSE, STRICT, attempt, spec, store_of

from truegreen.core.errors import UsageError


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """2 and 3 March red, 4 March falsely green, 5 March green with the same weak test."""
    red, green = attempt(spec(sums=STRICT), sums="failed"), attempt(spec(sums=LOOSE), sums="passed")
    history = [red | {"model": "small"}, red | {"model": "small"}, green | {"model": "large"}, green]
    return store_of(tmp_path_factory.mktemp("scope"), *history, step=timedelta(days=1))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"since": "2026-03-04", "until": "2026-03-04"}, (1, True, False, 2, False)),
        ({"until": "2026/03/02"}, (1, False, False, None, False)),
        ({"since": "2026-03-05T10:00+02:00"}, (1, True, False, 0, True)),
        ({"model": "small"}, (2, False, False, None, False)),
    ],
)
def test_a_period_takes_an_episode_from_its_beginning(store, filters, expected):
    columns = ["attempts", "converged", "strict", "repairs", "first_pass"]
    assert store.families(**filters).select(columns).rows() == [expected]


def test_rates_over_nothing_are_null(store):
    overview = store.overview(family="'; DROP TABLE raw_reports; --")
    assert overview.select("families", "repair_convergence", "mean_repairs").row(0) == (0, None, None)


@pytest.mark.parametrize(
    "filters", [{"since": "03/02/2026"}, {"since": "2026-03-05", "until": "2026-03-01"}, {"agnet": "x"}]
)
def test_a_filter_that_makes_no_sense_is_refused(store, filters):
    with pytest.raises(UsageError):
        store.families(**filters)
