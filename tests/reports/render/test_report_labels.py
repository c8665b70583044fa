import random

import pytest

from truegreen.reports.render.labels import distinct_labels

FOLDER = "packages/storefront/tests/end-to-end/regression"
FILE = "checkout-with-a-saved-card-and-a-coupon.spec.ts"


def test_a_name_that_fits_is_its_own_label():
    assert distinct_labels(["cart.spec.ts", "cart.spec.ts"], 12) == {"cart.spec.ts": "cart.spec.ts"}


@pytest.mark.parametrize("shape", ["{}/" + f"{FOLDER}/{FILE}", FOLDER + "/{}/" + FILE, FOLDER + "/{}.ts"])
def test_the_part_that_differs_is_kept_wherever_it_is(shape):
    parts = ["france", "germany", "greece"]
    labels = distinct_labels([shape.format(part) for part in parts], 40)
    assert all(part in labels[shape.format(part)] for part in parts)


def test_names_that_differ_in_two_places_keep_both():
    names = {
        (app, shard): f"{app}/{FOLDER}/shard-{shard}/{FILE}"
        for app in ("web", "admin")
        for shard in range(25)
    }
    labels = distinct_labels(names.values(), 48)
    assert all(
        app in labels[name] and f"shard-{shard}/" in labels[name] for (app, shard), name in names.items()
    )


@pytest.mark.parametrize("limit", [8, 13, 24, 40])
def test_labels_always_fit_and_differ_whatever_the_order(limit):
    chance = random.Random(limit)
    pieces = ["a", "b", "/", "…", " (2)", "x" * 30]
    names = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(500)]
    labels = distinct_labels(names, limit)
    assert len(set(labels.values())) == len(set(names))
    assert max(map(len, labels.values())) <= limit
    assert labels == distinct_labels(reversed(names), limit)


def test_a_path_keeps_its_file_name_whole_where_that_is_enough():
    labels = distinct_labels([f"{FOLDER}/cart.spec.ts", f"admin/{FOLDER}/login.spec.ts"], 28)
    assert list(labels.values()) == ["…regression/cart.spec.ts", "…regression/login.spec.ts"]


def test_showing_one_difference_does_not_lose_another():
    parts = [(app, page) for app in ("web", "admin") for page in ("cart", "login", "search")]
    labels = distinct_labels([f"packages/{app}/{FOLDER}/{page}/index.spec.ts" for app, page in parts], 28)
    assert all(
        app in label and page in label for (app, page), label in zip(parts, labels.values(), strict=True)
    )
