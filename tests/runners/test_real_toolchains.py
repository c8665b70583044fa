"""`record` on the real toolchains of Go, Rust, Java, .NET and Ruby."""

import pytest
import toolchains
from toolchains import MINUS, PLUS

_RESULTS = """
    select file, status from executions where attempt_id in (
        select attempt_id from attempts where started_at = (select max(started_at) from attempts)
    )
    order by all
"""


def attempts(project):
    """The status of each attempt of the latest run."""
    latest = "started_at = (select max(started_at) from attempts)"
    return dict(project.rows(f"select family, status from attempts where {latest}"))


def is_filtered(project):
    return project.rows("select selects_tests from raw_reports order by started_at")[-1][0]


def goes_red(project, shop, *command, status=1):
    project.commit()
    done = project.record(*command, status=status)
    expected = [(shop.spec, "failed"), (shop.spec, "passed"), (shop.other_spec, "passed")]
    assert sorted(set(project.rows(_RESULTS))) == sorted(expected)
    assert not is_filtered(project)
    assert project.run("git", "status", "--porcelain").stdout == ""
    return done


def leaves_out_the_failure(project, family, *command):
    done = project.record(*command, status=0)
    assert is_filtered(project)
    assert attempts(project)[family] == "partial"
    return done


def does_not_compile(project, shop, family, *command, status=1):
    text = project.read(shop.spec)
    project.edit(shop.spec, "(50, 5)", "(50, missing")
    project.record(*command, status=status)
    assert attempts(project)[family] == "no_artifact"
    assert shop.spec not in dict(project.rows(_RESULTS))
    project.write(shop.spec, text)


def goes_green(project, shop, *command):
    project.edit(shop.product, PLUS, MINUS)
    project.record(*command, status=0)
    assert list(attempts(project).values()) == ["green", "green"]
    assert project.rows("select distinct strict, verified from families") == [(True, True)]


def test_go(project):
    shop = toolchains.go(project)
    project.write("Makefile", "test:\n\tgo test ./...\n")
    shown = goes_red(project, shop, "go", "test", "./...").stdout
    assert "\n--- FAIL: TestCoupon (" in f"\n{shown}"  # Either package may end first.
    assert "\n    cart_test.go:7: got 55, want 45\nFAIL\nFAIL\texample.com/shop/cart" in shown
    assert "only shown" not in shown
    shown = leaves_out_the_failure(
        project, "cart/cart_test", "go", "test", "-v", "-run=Plain", "./..."
    ).stdout
    assert "only shown" in shown
    does_not_compile(project, shop, "cart/cart_test", "go", "test", "-json", "./...")
    goes_green(project, shop, "make", "test")


@pytest.mark.parametrize(("command", "status"), [(["test"], 101), (["nextest", "run"], 100)])
def test_cargo(project, command, status):
    shop = toolchains.rust(project, *["cargo-nextest"] * ("nextest" in command))
    family = "shop/tests/cart.rs"
    goes_red(project, shop, "cargo", *command, "--no-fail-fast", status=status)
    leaves_out_the_failure(project, family, "cargo", *command, "plain")
    does_not_compile(project, shop, family, "cargo", *command, status=101)
    project.write(".config/nextest.toml", '[profile.default.junit]\npath = "own.xml"\n')
    goes_green(project, shop, "sh", "-c", f"cargo -q {' '.join(command)}")
    assert (project.folder / "target/nextest/default/own.xml").exists() == ("nextest" in command)


def test_maven(project):
    shop = toolchains.maven(project)
    project.write("mvnw", '#!/bin/sh\nexec mvn "$@"\n').chmod(0o755)
    goes_red(project, shop, "./mvnw", "test")
    does_not_compile(project, shop, "shop.CartTest", "mvn", "test")
    leaves_out_the_failure(project, "shop.CartTest", "mvn", "test", "-pl", "shop", "-Dtest=*#plain")
    assert list(attempts(project)) == ["shop.CartTest"], "the other module's old report was read"


def test_gradle(project):
    shop = toolchains.gradle(project)
    command = ["gradle", "--offline", "test", "--continue"]
    try:
        goes_red(project, shop, *command)
        leaves_out_the_failure(project, "shop.CartTest", *command, "--tests", "*plain")
        does_not_compile(project, shop, "shop.CartTest", *command)
        project.edit(shop.product, PLUS, MINUS)
        project.run(*command, status=0)
        shown = project.record(*command, status=0).stdout
        assert "> Task :base:test\n" in shown
        assert attempts(project) == {"base.TaxTest": "green", "shop.CartTest": "green"}
    finally:
        project.run("gradle", "--stop")


def test_dotnet(project, tmp_path):
    shop = toolchains.dotnet(project)
    family, results = "Shop.Tests/CartTests", tmp_path / "results"
    goes_red(project, shop, "dotnet", "test")
    assert not list(project.folder.rglob("*.trx"))
    own = ["--logger", "trx", "--results-directory", str(results)]
    leaves_out_the_failure(project, family, "dotnet", "test", "--no-build", "--filter", "Plain", *own)
    assert len(list(results.glob("*.trx"))) == 2
    does_not_compile(project, shop, family, "dotnet", "test", "--no-restore", "Shop.Tests")


def test_rspec(project):
    shop = toolchains.rspec(project)
    assert "3 examples, 1 failure" in goes_red(project, shop, "rspec", "--format", "documentation").stdout
    leaves_out_the_failure(project, "cart_spec", "bundle", "exec", "rspec", "-e", "plain")
    does_not_compile(project, shop, "cart_spec", "rspec")
    goes_green(project, shop, "rake", "spec")


def test_minitest(project):
    shop = toolchains.minitest(project)
    assert "3 runs, 3 assertions, 1 failures" in goes_red(project, shop, "rake", "test").stdout
    leaves_out_the_failure(project, "cart_test", "ruby", "-Itest", shop.spec, "-n", "test_plain")
    does_not_compile(project, shop, "cart_test", "ruby", "-Itest", shop.spec)
    goes_green(project, shop, "rake", "test")
