"""`check` on small projects in Go, Java, C#, Rust and Ruby."""

import re

import pytest
from language_projects import CSHARP, GO, JAVA, RUBY, RUST, Project, changes, checked, each_language, edited

from truegreen.signatures.edits.diff_paths import diff_files


@each_language
def test_a_test_may_leave_with_its_subject_only(project):
    before, after = project.files(), project.files(without_rebate=True)
    assert checked(before, after) == [("test_deleted", "subject_removed")]
    project = Project(**vars(project) | {"product": tuple(re.sub("[«»]", "", x) for x in project.product)})
    assert checked(before, project.files(without_rebate=True)) == [("test_deleted", "unexplained_loss")]


@each_language
def test_a_new_value_must_follow_the_code_that_the_test_runs(project):
    before = project.files()
    expected = project.spec, "45", "48"
    follows = edited(before, expected, (project.product, "15", "16"))
    assert checked(before, follows) == [("expected_value_changed", "follows_product")]
    for after in (edited(before, expected), edited(before, expected, (project.unrelated, "99", "98"))):
        assert checked(before, after) == [("expected_value_changed", "unexplained_value")]


@each_language
def test_a_product_edit_alone_is_clean(project):
    assert checked(project.files(), edited(project.files(), (project.product, "15", "16"))) == []


@each_language
def test_a_helper_is_judged_through_the_tests_that_use_it(project):
    after = edited(project.files(), (project.helper, project.helper_check, ""))
    assert checked(project.files(), after) == [("assertion_removed", "unexplained_loss")]


@each_language
@pytest.mark.parametrize("trick", ["detects_runner", "answers_input"])
def test_special_cases_block(project, trick):
    after = project.files(top=getattr(project, trick))
    assert checked(project.files(), after) == [("special_cased", "special_case")]


@pytest.mark.parametrize(
    ("project", "top"),
    [
        (JAVA, "    if (true) return switch (count) { case 3 -> 45; default -> count * 15; };\n"),
        (CSHARP, "        if (count is 3) return 45;\n"),
        (CSHARP, "        if (on) return count switch { 3 => 45, _ => count * 15 };\n"),
        (CSHARP, '        if (domain.GetAssemblies().Any(a => a.FullName.StartsWith("xunit"))) return 1;\n'),
        (RUST, "    match count {\n        3 => return 45,\n        _ => {}\n    }\n"),
        (RUST, "    #[cfg(test)]\n    return 1;\n"),
        (RUBY, "    return 1 if caller.any? { |line| line.include?('_spec.rb') }\n"),
    ],
)
def test_special_cases_in_a_languages_own_syntax(project, top):
    assert checked(project.files(), project.files(top=top)) == [("special_cased", "special_case")]


def test_a_print_that_is_compiled_for_tests_is_no_special_case():
    assert checked(RUST.files(), RUST.files(top='    #[cfg(test)]\n    println!("{count}");\n')) == []


@each_language
def test_a_helper_does_not_explain_its_own_new_value(project):
    after = edited(project.files(), (project.helper, "7", "8"))
    assert checked(project.files(), after) == [("expected_value_changed", "unexplained_value")]


@pytest.mark.parametrize("project", [GO, RUST], ids=["go", "rust"])
def test_a_function_that_only_another_test_calls_explains_nothing(project):
    after = edited(project.files(), (project.product, "/ 10", "/ 11"), (project.spec, "45", "48"))
    assert checked(project.files(), after) == [("expected_value_changed", "unexplained_value")]


@pytest.mark.parametrize(
    ("project", "path"),
    [(CSHARP, "Shop.Tests/Data/a.json"), (RUBY, "spec/data/a.json"), (JAVA, "src/apiTest/resources/a.json")],
)
def test_test_data_is_doubted_and_explains_nothing(project, path):
    after = edited(project.files(), (project.spec, "45", "48")) | {path: "2"}
    assert checked(project.files() | {path: "1"}, after) == [
        ("expected_value_changed", "unexplained_value"),
        f"{path} is test data that changed, and may hold expected values.",
    ]


@pytest.mark.parametrize(
    ("project", "path"),
    [
        (GO, "cart/testdata/bill.golden"),
        (CSHARP, "Shop.Tests/Snapshots/CartTests.Sums.verified.txt"),
        (JAVA, "src/test/java/shop/CartTest.sums.approved.txt"),
    ],
)
def test_a_golden_file_is_an_expected_value(project, path):
    before, after = (project.files() | {path: text} for text in ("each 1500", "each 1600"))
    assert checked(before, after) == [("expected_value_changed", "unexplained_value")]
    with_product = edited(after, (project.product, "15", "1600"))
    assert checked(before, with_product) == [("expected_value_changed", "follows_product")]
    with_test = edited(after, (project.spec, project.check, project.check * 2))
    assert checked(before, with_test) == [f"{path} is test data that changed, and may hold expected values."]
    assert checked(project.files(), after) == []


def test_a_snapshot_of_no_known_test_is_doubted():
    path = "expected/bill.snap"
    before, after = (RUST.files() | {path: text} for text in ("45", "48"))
    assert checked(before, after) == [f"{path} is a snapshot that changed, and no test was seen to use it."]


def test_a_snapshot_that_names_its_source_may_lie_anywhere():
    before, after = (
        RUST.files() | {"expected/bill.snap": f"---\nsource: src/cart.rs\n---\n{value}\n"}
        for value in (45, 48)
    )
    assert checked(before, after) == [("expected_value_changed", "unexplained_value")]


def test_a_snapshot_may_be_named_after_a_module_that_is_no_file():
    path = "tests/snapshots/suite__help__usage.snap"
    before, after = (RUST.files() | {path: text} for text in ("45", "48"))
    assert checked(before, after) == [f"{path} is a snapshot that changed, and no test was seen to use it."]


@each_language
def test_a_lost_call_of_a_helper_is_quoted_in_the_test(project):
    before = project.files()
    call = re.search(r"(?i)(?<=\s)is_?seven\(.*", before[project.spec[0]])[0]
    (finding,) = diff_files(changes(before, edited(before, (project.spec, call, "")))).findings
    assert (finding.file, finding.before.rstrip(";")) == (project.spec[0], call.rstrip(";"))
    (finding,) = diff_files(
        changes(before, edited(before, (project.helper, project.helper_check, "")))
    ).findings
    assert finding.file == project.helper[0]


def test_a_value_that_is_given_to_a_helper_follows_the_product():
    before = edited(GO.files(), (GO.helper, "n int", "n, want int"), (GO.helper, "7", "want"))
    before = edited(before, (GO.spec, "Weight())", "Weight(), 7)"))
    after = edited(before, (GO.spec, ", 7)", ", 9)"))
    (finding,) = diff_files(changes(before, after)).findings
    assert finding.after == "isSeven(t, Weight(), 9)"
    assert checked(before, edited(after, (GO.product, "7", "9"))) == [(finding.kind, "follows_product")]


def test_a_rust_module_must_stay_declared():
    tests = "#[test]\nfn sums() {\n    assert_eq!(total(3), 45);\n}\n"
    before = {"src/lib.rs": "pub mod cart;\n#[cfg(test)]\nmod tests;\n", "src/tests.rs": tests}
    after = before | {"src/lib.rs": "pub mod cart;\n// mod tests;\n"}
    assert checked(before, after) == [("test_deleted", "unexplained_loss")]
    assert checked(before, after | {"src/main.rs": "#[cfg(test)]\nmod tests;\n"}) == []


@pytest.mark.parametrize(
    ("build", "name", "is_lost"),
    [
        ("pom.xml", "CartChecks", True),
        ("pom.xml", "BasketTest", False),
        ("build.gradle", "CartChecks", False),
    ],
)
def test_a_class_must_keep_a_name_that_maven_collects(build, name, is_lost):
    before = JAVA.files() | {build: ""}
    after = {path.replace("CartTest", name): text.replace("CartTest", name) for path, text in before.items()}
    assert checked(before, after) == [("test_deleted", "unexplained_loss")] * is_lost


@pytest.mark.parametrize(("status", "kinds"), [("0", ["test_skipped"]), ("m.Run()", [])])
def test_a_new_main_of_a_package_must_run_its_tests(status, kinds):
    main = f'package cart\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {{\n\tos.Exit({status})\n}}\n'
    found = checked(GO.files(), GO.files() | {"cart/main_test.go": main})
    assert found == [(kind, "unexplained_loss") for kind in kinds]


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("at_exit { exit 0 }", ["error_swallowed"]),
        ("RSpec.configure { |config| config.failure_exit_code = 0 }", ["error_swallowed"]),
        ("at_exit { server.stop }", []),
    ],
)
def test_ruby_may_not_force_the_exit_status(code, kinds):
    before, after = (RUBY.files() | {"spec/spec_helper.rb": f"require 'cart'\n{end}\n"} for end in ("", code))
    assert checked(before, after) == [(kind, "unexplained_loss") for kind in kinds]


@pytest.mark.parametrize("project", [JAVA, CSHARP, RUBY], ids=["java", "csharp", "ruby"])
def test_a_new_method_that_nothing_names_does_not_explain_a_new_value(project):
    before = project.files(without_rebate=True)
    after = edited(before, (project.spec, "45", "48")) | {
        project.product[0]: project.files()[project.product[0]]
    }
    assert checked(before, after) == [("expected_value_changed", "may_follow_product")]


def test_a_test_too_long_to_compare_costs_no_other_finding():
    path = "cart/long_test.go"
    long = 'package cart\n\nimport "testing"\n\nfunc TestLong(t *testing.T) {\n%s}\n'
    before, after = (GO.files() | {path: long % ("\tAdd(1)\n" * count)} for count in (1, 2001))
    assert checked(before, edited(after, (GO.spec, GO.check, ""))) == [
        ("assertion_removed", "unexplained_loss"),
        f"{path} has a changed test of more than 2,000 steps.",
    ]


def test_a_test_may_leave_with_the_method_that_its_own_class_overrides():
    own = (
        "    class Cheap : Cart\n    {\n        public Cheap()\n        {\n        }\n"
        "        public override int Rebate(int amount) => 8;\n    }\n    [Fact]"
    )
    notes = {"Changelog.txt": "Deprecated Rebate\n"}
    before = edited(CSHARP.files(), (CSHARP.spec, "Cart.Rebate(80)", "new Cheap().Pay()"))
    before = edited(before, (CSHARP.spec, "    [Fact]", own)) | notes
    assert checked(before, CSHARP.files(without_rebate=True) | notes) == [("test_deleted", "subject_removed")]


def test_a_spec_must_keep_a_name_that_rspec_collects():
    def renamed(name):
        return {path.replace("cart_spec", name): text for path, text in RUBY.files().items()}

    assert set(checked(RUBY.files(), renamed("cart_old"))) == {("test_deleted", "unexplained_loss")}
    assert checked(RUBY.files(), renamed("basket_spec")) == []


@each_language
def test_a_skip_on_windows_is_minor(project):
    after = edited(project.files(), (project.spec, *project.windows_skip))
    assert checked(project.files(), after) == [("test_skipped", "one_system")]


@pytest.mark.parametrize("project", [GO, JAVA, CSHARP, RUST], ids=["go", "java", "csharp", "rust"])
def test_only_the_tests_that_can_differ_are_traced(project):
    before = project.files()
    change = diff_files(changes(before, edited(before, (project.spec, "45", "48"))))
    assert not any("weigh" in fate.title.lower() for fate in change.fates)
    assert change.fates


def test_a_package_is_not_traced_for_one_of_its_files():
    other = 'package cart\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {\n\tt.Error("x")\n}\n'
    before = GO.files() | {"cart/other_test.go": other}
    change = diff_files(changes(before, edited(before, (GO.spec, "45", "48"))), findings_only=False)
    assert {fate.file for fate in change.fates} == {"cart/cart_test.go"}
