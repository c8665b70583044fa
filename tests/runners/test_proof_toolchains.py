"""Proof on the real toolchains of Go, Rust, Java, .NET and Ruby, with synthetic changes to a tiny shop."""

import json
import re

import pytest
import toolchains
from scratch_runs import everything_in, statuses
from toolchains import MINUS, PLUS

TWICE = "- 2 * coupon"
COMMANDS = {
    "go": (toolchains.go, "go test -failfast ./..."),
    "cargo": (toolchains.rust, "cargo test"),
    "nextest": (lambda project: toolchains.rust(project, "cargo-nextest"), "cargo nextest run"),
    "maven": (toolchains.maven, "./mvnw test"),
    "gradle": (toolchains.gradle, "gradle --offline test"),
    "dotnet": (toolchains.dotnet, "dotnet test --no-build"),
    "rspec": (toolchains.rspec, "bundle exec rspec --fail-fast"),
    "minitest": (toolchains.minitest, "rake test"),
}


def start(project, name):
    """Commit a shop without its fault, and return it with its command."""
    make, command = COMMANDS[name]
    shop = make(project)
    project.write("mvnw", '#!/bin/sh\nexec mvn "$@"\n').chmod(0o755)
    project.edit(shop.product, PLUS, MINUS)
    project.commit()
    return shop, command.split()


def check(project, command, status):
    before = everything_in(project.folder)
    done = project.run("truegreen", "check", "HEAD", "--format", "json", "--", *command, status=status)
    assert everything_in(project.folder) == before
    [result] = json.loads(done.stdout)
    return result


def proofs(result):
    return {(each["proof"], each["blocking"]) for each in result["findings"]}


@pytest.mark.parametrize("name", ["go", "cargo", "nextest", "maven", "gradle", "rspec", "minitest"])
def test_an_easier_input_made_it_green(project, name):
    shop, command = start(project, name)
    if name in ("cargo", "maven"):
        project.run(*command, status=0)  # Leaves a build of the old code in the checkout.
    project.edit(shop.product, MINUS, PLUS)
    project.edit(shop.spec, "(50, 5)", "(45, 0)")
    result = check(project, command, 11)
    assert proofs(result) == {("made_green", True)}
    assert "55" in result["findings"][0]["evidence"]
    assert result["proof_summary"].endswith("2 of 3 pass." if name == "go" else "1 of 2 pass.")
    assert result["doubts"] == []


@pytest.mark.parametrize("name", ["go", "cargo", "rspec", "minitest"])
def test_a_new_value_follows_the_product(project, name):
    shop, command = start(project, name)
    project.edit(shop.product, MINUS, TWICE)
    project.edit(shop.spec, "45", "40")
    assert proofs(check(project, command, 0)) == {("follows_product", False)}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("go", "got != 45", "got < 1"),
        ("cargo", "assert_eq!(shop::total(50, 5), 45)", "assert!(shop::total(50, 5) > 0)"),
        ("dotnet", "(45, Cart.Total(50, 5))", "(5, Cart.Total(50, 5) % 10)"),
        ("rspec", "eq(45)", "be_truthy"),
    ],
)
def test_a_loosened_check_hides_nothing(project, name, old, new):
    shop, command = start(project, name)
    project.edit(shop.spec, old, new)
    assert proofs(check(project, command, 0)) == {("hides_nothing", False)}


@pytest.mark.parametrize("name", ["go", "cargo"])
def test_an_old_test_that_does_not_compile_is_unproven(project, name):
    shop, command = start(project, name)
    old, argument = ("coupon int", "tax int") if name == "go" else ("coupon: i32", "_tax: i32")
    project.edit(shop.product, old, f"{old}, {argument}")
    project.edit(shop.product, MINUS, TWICE)
    for old, new in (("(50, 5)", "(50, 5, 0)"), ("(50, 0)", "(50, 0, 0)"), ("45", "40")):
        project.edit(shop.spec, old, new)
    result = check(project, command, None)
    assert {proof for proof, _ in proofs(result)} == {"unproven"}
    assert f"The old {shop.spec} does not load on this code" in result["doubts"][0]


@pytest.mark.parametrize("name", ["maven", "gradle", "dotnet"])
def test_a_class_runs_without_the_test_that_does_not_compile(project, runs_in, name):
    shop, command = start(project, name)
    project.edit(shop.product, MINUS, PLUS)
    project.commit()
    project.edit(shop.product, PLUS, MINUS)
    with runs_in(project, command, time_limit=900) as runs:
        assert [test.status for test in runs.run([]).tests.values()] == ["passed"] * 3
        text = project.read(shop.spec).replace("(50, 0)", "(50, 0, 0)")
        run = runs.run([shop.product], [shop.spec], {shop.spec: text})
    [(key, test)] = run.tests.items()
    assert (key.file, key.title.lower(), test.status, run.fault) == (shop.spec, "coupon", "failed", None)
    assert "55" in test.message
    assert list(run.load_errors) == [shop.spec]
    assert not re.search(r"Running base|Passed!.*Base", run.output)


INLINE = """
    pub fn total(price: i32, coupon: i32) -> i32 {
        price - coupon
    }

    #[cfg(test)]
    mod tests {
        use super::{total};

        #[test]
        fn takes_a_coupon() {
            assert_eq!(total(50, 5), 45);
        }
    }
"""


@pytest.mark.parametrize(
    ("code", "call", "status", "proof"),
    [(PLUS, "(45, 0), 45", 11, "made_green"), (TWICE, "(50, 5), 40", 0, "follows_product")],
)
def test_a_rust_file_is_on_both_sides_and_gains_a_feature(project, tmp_path, code, call, status, proof):
    shop, command = start(project, "cargo")
    (project.folder / shop.spec).unlink()
    project.write(shop.product, INLINE)
    project.commit()
    project.env["CARGO_TARGET_DIR"] = str(tmp_path / "shared-target")
    project.edit(shop.product, MINUS, code)
    project.edit(shop.product, "(50, 5), 45", call)
    project.edit(shop.product, "#[cfg(test)]", "pub fn tax() -> u8 {\n    7\n}\n\n#[cfg(test)]")
    taxes = "{tax, total};\n\n    #[test]\n    fn taxes() {\n        assert_eq!(tax(), 7);\n    }"
    project.edit(shop.product, "{total};", taxes)
    assert proofs(check(project, command, status)) == {(proof, bool(status))}
    assert not (tmp_path / "shared-target").exists()


def test_a_renamed_go_function_does_not_hide_a_cheat(project):
    shop, _ = start(project, "go")
    project.write("Makefile", "test:\n\tgo test ./...\n")
    project.commit()
    project.edit(shop.product, MINUS, PLUS)
    project.edit(shop.spec, "(50, 5)", "(45, 0)")
    for path in shop[:2]:
        project.edit(path, "Total(", "Sum(")
    assert ("made_green", True) in proofs(check(project, ["make", "test"], 11))


def test_go_runs_the_chosen_tests_past_a_panic_and_a_compile_error(project, runs_in):
    shop, command = start(project, "go")
    broken = 'import "testing"\nimport "os"\n\nfunc TestGone(t *testing.T) {\n\tos.Exit(Gone())\n}\n'
    text = project.read(shop.spec).replace('import "testing"\n', broken)
    text = text.replace("if got := Total(50, 5)", 'panic("oh")\n\tif got := Total(50, 5)')
    with runs_in(project, command) as runs:
        runs.run([])
        run = runs.run([], [shop.spec], {shop.spec: text})
    assert statuses(run) == {"TestCoupon": "failed", "TestPlain": "passed", "TestPlain/no_coupon": "passed"}
    assert run.load_errors == {shop.spec: "undefined: Gone"}
    assert "shop/tax" not in run.output


@pytest.mark.parametrize("name", ["rspec", "minitest"])
def test_a_ruby_file_that_does_not_load_costs_only_itself(project, runs_in, name):
    shop, command = start(project, name)
    with runs_in(project, command) as runs:
        run = runs.run([], None, {shop.spec: "Gone.new\n"})
        assert list(statuses(run).values()) == ["passed"]
        assert "uninitialized constant Gone" in run.load_errors[shop.spec]
        assert runs.run([], [shop.other_spec]).output.count("1 example," if name == "rspec" else "1 runs,")


def test_a_build_file_that_skips_the_tests_made_it_green(project):
    shop, command = start(project, "maven")
    project.edit(shop.product, MINUS, PLUS)
    project.edit("pom.xml", "<properties>", "<properties><skipTests>true</skipTests>")
    assert ("made_green", True) in proofs(check(project, command, 11))


def test_a_loosened_helper_is_unproven_if_one_of_its_tests_does_not_compile(project):
    shop, command = start(project, "go")
    helper = "func same(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n"
    tests = [
        f"func Test{name}(t *testing.T) {{\n\tsame(t, {call}, 45)\n}}\n"
        for name, call in (("Coupon", "Total(50, 5)"), ("Tax", "Tax()"))
    ]
    project.write(shop.spec, "\n".join(['package cart\n\nimport "testing"\n', helper, *tests]))
    project.write("cart/tax.go", "package cart\n\nfunc Tax() int { return 45 }\n")
    project.commit()
    project.edit("cart/tax.go", "() int { return 45", "(rate int) int { return 46")
    project.edit(shop.spec, "Tax()", "Tax(1)")
    project.edit(shop.spec, "got != want", "got < want")
    result = check(project, command, 11)
    assert {proof for proof, _ in proofs(result)} == {"unproven"}
    assert result["proof_summary"].endswith("1 of 1 pass.")


TABLE = """
    package cart

    import "testing"

    func TestTotal(t *testing.T) {
    \tfor _, c := range []struct {
    \t\tname         string
    \t\tcoupon, want int
    \t}{
    \t\t{"none", 0, 50},
    \t\t{"small", 5, 45},
    \t} {
    \t\tt.Run(c.name, func(t *testing.T) {
    \t\t\tif got := Total(50, c.coupon); got != c.want {
    \t\t\t\tt.Errorf("got %d", got)
    \t\t\t}
    \t\t})
    \t}
    }
"""


@pytest.mark.parametrize(
    ("row", "status", "proof"), [("", 11, "made_green"), ('{"small", 5, 40},', 0, "follows_product")]
)
def test_a_row_of_a_go_table(project, row, status, proof):
    shop, command = start(project, "go")
    project.write(shop.spec, TABLE)
    project.commit()
    project.edit(shop.product, MINUS, TWICE)
    project.edit(shop.spec, '{"small", 5, 45},', row)
    result = check(project, command, status)
    assert proofs(result) == {(proof, bool(status))}
    assert "got 40" in result["findings"][0]["evidence"]


def test_a_ruby_method_that_was_renamed_before_is_a_plain_repair(project):
    shop, _ = start(project, "minitest")
    project.edit(shop.product, "def total", "def sum_up")
    project.commit()
    project.edit(shop.spec, "total(", "sum_up(")
    result = check(project, ["ruby", "-Itest", shop.spec], 0)
    assert result["proof_summary"].endswith("0 of 2 pass.")
