"""Invented edits to Rust tests, one for each habit of the language and its libraries."""

import pytest

from truegreen.signatures.edits import diff_sources, diff_tests
from truegreen.signatures.edits.load_tests import read_tests
from truegreen.signatures.edits.snapshot_files import as_source, hashes_of

WEAKER, REMOVED, SWALLOWED = "assertion_weakened", "assertion_removed", "error_swallowed"
CHANGED, DELETED, SKIPPED = "expected_value_changed", "test_deleted", "test_skipped"
COUNTERS = "let a = Arc::new(AtomicU8::new(0)); let b = Arc::new(AtomicU8::new(0)); assert_eq!(a.get(), 2);"
LONGER = "timeout_raised"
RUN = 'cmd().arg("a").assert()'

BODIES = [
    ("assert_eq!(f(), 3);", "assert!(f() >= 3);", WEAKER),
    ("assert_eq!(f(), 3);", "assert!(3 == f());", None),
    ("assert_eq!(f(), Some(3));", "assert!(f().is_some());", WEAKER),
    ("assert_eq!(f(), Ok(3));", "assert_eq!(f().unwrap(), 3);", None),
    ("assert_eq!(f().unwrap(), 3);", "assert!(f().is_err());", CHANGED),
    ("assert_eq!(f().unwrap(), 3);", "assert!(f().is_ok());", REMOVED),
    ("assert!(f().is_ok()); assert!(g());", "assert!(g());", REMOVED),
    ("let r = f(); assert!(r.is_ok()); assert!(g());", "let r = f(); assert!(g());", REMOVED),
    ("let r = f(); assert!(r.is_ok()); g(r.unwrap());", "g(f().unwrap());", None),
    ("assert!(f().is_ok());", "let r = f(); assert!(r.is_ok() || r.is_err());", WEAKER),
    ("assert!(f().is_ok());", "let _ = f();", REMOVED),
    ('assert!(f().unwrap_err().to_string().contains("gone"));', "assert!(f().is_err());", REMOVED),
    ("save().unwrap(); assert!(g());", "let _ = save(); assert!(g());", SWALLOWED),
    ("save().await?; assert!(g());", "save().await.ok(); assert!(g());", SWALLOWED),
    ("save().unwrap(); assert!(g());", "save(); assert!(g());", None),
    ("save().unwrap(); assert!(g());", "assert!(g());", None),
    ("assert_eq!(f(), Hue::Red);", "assert!(matches!(f(), Hue::Red));", None),
    ("assert_eq!(f(), Hue::Red);", "assert_eq!(f(), Hue::Blue);", CHANGED),
    ("assert_eq!(f(), Hue::Red);", "assert!(matches!(f(), Hue::Red | Hue::Blue));", WEAKER),
    ("assert_eq!(f(), Hue::Grey(3));", "assert!(matches!(f(), Hue::Grey(_)));", WEAKER),
    ("assert!(matches!(f(), A { n: 1, .. }));", "assert!(matches!(f(), A { .. }));", WEAKER),
    ("assert!(matches!(f(), A(n) if n > 2));", "assert!(matches!(f(), A(_)));", REMOVED),
    ("assert!(matches!(f(), A(_)));", "assert!(matches!(f(), A(_, _)));", None),
    ("assert!(match f() { A(_) => true, _ => false });", "assert_matches!(f(), A(_));", None),
    ('match f() { A => {}, _ => panic!("no") }', 'match f() { A => {}, _ => println!("no") }', REMOVED),
    ('if f() > 2 { panic!("big"); }', "assert!(f() <= 2);", None),
    ("assert!((1..5).contains(&f()));", "assert!((1..9).contains(&f()));", WEAKER),
    ("assert!(f() >= 1 && f() <= 5);", "assert!((1..=5).contains(&f()));", None),
    ("assert!(t.elapsed().as_secs() < 2);", "assert!(t.elapsed() < Duration::from_millis(2_500));", WEAKER),
    ("assert!(t < Duration::from_secs(2));", "assert!(t < Duration::from_millis(2000u64));", None),
    ('assert!(out().contains("wt-cache"));', 'assert!(out().contains("wt"));', WEAKER),
    ("assert!(f().iter().all(|x| x.ok));", "assert!(f().iter().any(|x| x.ok));", WEAKER),
    ("assert!(f().map_or(false, |x| x > 1));", "assert!(f().is_some_and(|x| x > 1));", None),
    ("assert_eq!(f().len(), 2);", "assert!(!f().is_empty());", WEAKER),
    ('assert_eq!(f(), format!("a{}", n));', 'assert_eq!(f(), format!("a{n}"));', None),
    ('assert_eq!(f(), json!({"a": [1, null]}));', 'assert_eq!(f(), json!({"a": [2, null]}));', CHANGED),
    ('assert_eq!(Hue::Red.name(), "r");', 'assert_eq!(Hue::Red.name(), "red");', CHANGED),
    ("assert!(!c().no_cd());", "assert!(c().cd());", CHANGED),
    ("let mut n = 0; g(&mut n); assert_eq!(n, 0);", "let mut n = 0; g(&mut n);", REMOVED),
    ("for x in [1, 2] { assert!(f(x)); }", "for x in [1] { assert!(f(x)); }", REMOVED),
    ("assert!(f());", "if ci() { return; } assert!(f());", SWALLOWED),
    ("assert!(f());", "#[cfg(unix)] assert!(f());", SWALLOWED),
    ("assert!(f());", "let _ = catch_unwind(|| { assert!(f()); });", SWALLOWED),
    ("assert!(f());", "let r = catch_unwind(|| { assert!(f()); }); tidy(); r.unwrap();", None),
    ("assert!(f());", "rt.block_on(async { assert!(f()); });", None),
    ("assert!(f());", "skip_if_offline!(); assert!(f());", SKIPPED),
    ("timeout(secs(), f()).await?;", "timeout(secs(), f()).await?; g();", None),
    ("timeout(Duration::from_secs(1), f()).await?;", "timeout(Duration::from_secs(9), f()).await?;", LONGER),
    ("assert_relative_eq!(f(), x, epsilon = 1e-9);", "assert_relative_eq!(f(), x, epsilon = 1e-3);", WEAKER),
    ("assert_sorted(&f()); g();", "g();", REMOVED),
    ("verify_layout(&f()); g();", "g();", REMOVED),
    ("assert_json_snapshot!(f());", 'assert_json_snapshot!(f(), { ".id" => "[id]" });', WEAKER),
    ("with_settings!({sort_maps => true}, { assert_snapshot!(f()); });", "f();", REMOVED),
    ('expect![["a"]].assert_eq(&f());', 'expect![["b"]].assert_eq(&f());', CHANGED),
    (f"{RUN}.code(2);", f"{RUN}.failure();", WEAKER),
    (f"{RUN}.success();", 'assert!(cmd().arg("a").output().unwrap().status.success());', None),
    (f'{RUN}.success().stdout(predicate::str::contains("a"));', f"{RUN}.success();", REMOVED),
    (f'{RUN}.stdout(contains("a"));', f'{RUN}.stdout(contains("a").or(contains("b")));', WEAKER),
    (f'{RUN}.stdout("ab");', f'{RUN}.stdout(predicate::str::contains("a"));', WEAKER),
    ("m.expect_send().times(2);", "m.expect_send().times(1..);", WEAKER),
    ('select! { r = f() => assert!(r), _ = t() => panic!() }', "select! { r = f() => {} }", REMOVED),
    ("let r = f(); assert!(r.is_ok()); assert!(g());", "assert!(g());", REMOVED),
    ("f().unwrap_err(); assert!(g());", "assert!(g());", REMOVED),
    ("assert_eq!(f(), None);", "assert_eq!(f(), Err(Why::Empty));", CHANGED),
    ('assert_eq!(f(), "red");', "assert_eq!(f(), Hue::Red);", CHANGED),
    ("assert_eq!(f(), Hue::Grey(3));", "assert_eq!(f(), Hue::Red);", CHANGED),
    ("assert_eq!(f(), 1.0);", "assert!((f() - 1.0).abs() < f64::EPSILON);", None),
    ("assert!((f() - 1.0).abs() < f64::EPSILON);", "assert!((f() - 1.0).abs() < 1e-3);", WEAKER),
    ('assert!(f().get("a").is_some());', 'assert!(f().contains_key("a"));', None),
    ("assert!(f().get(&k).is_none());", "assert!(!f().contains_key(&k));", None),
    ('assert_eq!(f()["a"], 1);', 'assert!(f().contains_key("a"));', WEAKER),
    ('assert!(f().iter().any(|x| x == "a"));', 'assert!(f().contains(&"a".to_string()));', None),
    ("assert!(f().iter().find(|x| x.a).is_some());", "assert!(f().iter().any(|x| x.a));", None),
    ("assert_eq!(f() % 2, 0);", "assert!(f().is_multiple_of(2));", None),
    ("assert!(f().map(|x| x.a).unwrap_or(false));", "assert!(f().is_some_and(|x| x.a));", None),
    ("assert!(f().map(|x| x.a).unwrap_or(false));", "assert!(f().map(|x| x.a).unwrap_or(true));", WEAKER),
    ("assert_eq!(f().map(|x| x.a), Some(1));", "assert_eq!(f().unwrap().a, 1);", None),
    ("assert_eq!(f().and_then(|x| x.as_u64()), Some(1));", "assert_eq!(f(), 1);", None),
    ("assert!(t < 2 * n);", "let m = if cfg!(windows) { 5 } else { 2 }; assert!(t < m * n);", WEAKER),
    ("nap(); assert!(f());", "wait_until(|| f()).await;", None),
    ("sleep(); assert_eq!(f(), 2);", "while f() != 2 { assert!(early()); sleep(); }", None),
    ("nap(); assert!(f());", "loop { if f() { break; } assert!(early()); }", None),
    ("nap(); assert!(f());", "loop { if f() { break; } if late() { break; } }", REMOVED),
    ('let o = f(); assert!(o.contains("a")); assert!(o.contains("b"));', "assert_snapshot!(f());", CHANGED),
    ('app_snapshot!(filters(), run(), @"a"); g();', "g();", REMOVED),
    ('app_snapshot!(filters(), run(), @"a");', 'app_snapshot!(filters(), run(), @"b");', CHANGED),
    (f'{RUN}.stderr(contains("no such file"));', f'{RUN}.stdout(contains("no such file!"));', CHANGED),
    ('Command::new("git").arg("init").assert().success(); assert!(f());', "assert!(f());", None),
    ("assert_eq!(f(), Hue::Red);", "assert_ne!(f(), Hue::Blue);", WEAKER),
    ('assert_eq!(grey(3).name(), "g");', 'assert_eq!(Hue::Grey(3).name(), "g");', None),
    ('assert_eq!(Hue::from_str("r")?, Hue::Red);', 'assert_eq!("r".parse::<Hue>()?, Hue::Red);', None),
    ("assert!(p.exists()); assert!(g(fs::read(&p)?));", "assert!(g(fs::read(&p)?));", None),
    ("assert!(app.tracker().is_open());", "assert!(app.is_file_open());", None),
    ("assert!(app.tracker().is_open());", "assert!(app.is_idle());", REMOVED),
    ("f().unwrap();", 'if let Err(e) = f() { eprintln!("{e}"); }', SWALLOWED),
    ("assert!(f() >= 1);", "assert!(f() > 0);", None),
    ("assert!(f() >= 1.0);", "assert!(f() > 0.0);", WEAKER),
    ("assert!(f() < g());", "assert!(g() > f());", None),
    ("assert!(f() < g());", "assert!(g() >= f());", WEAKER),
    ('assert!(o.out.contains("a"));', 'assert!(format!("{}{}", o.out, o.err).contains("a"));', WEAKER),
    ("assert_eq!(f(), (1, 2));", "let (a, b) = f(); assert_eq!(a, 1); assert_eq!(b, 2);", None),
    ("assert_eq!(f(), (1, 2));", "let (a, _) = f(); assert_eq!(a, 1);", WEAKER),
    ("for i in 0..v.len() { assert!(v[i] > 0); }", "for x in &v { assert!(*x > 0); }", None),
    ("for x in &v { assert!(*x > 0); }", "for (_, x) in v.iter().enumerate() { assert!(*x > 0); }", None),
    ("for x in f() { assert!(g(x)); }", "for x in f().filter(|x| x.a) { assert!(g(x)); }", SWALLOWED),
    ("match f() { Grey(n) => assert_eq!(n, 1), _ => panic!() }", "assert_eq!(f(), Grey(1));", None),
    ('assert!(f().unwrap_err().to_string().contains("a"));', "assert!(matches!(f(), Err(Gone)));", CHANGED),
    ("assert_eq!(f(), 1);", "assert_eq!(u64::from(f()), 1);", None),
    ("assert_eq!(f().len(), 9);", "assert_eq!(f(), input());", CHANGED),
    ("let k = a(); assert_eq!(find_by_uuid(), k);", "let k = b(); assert_eq!(find_by_id(), k);", CHANGED),
    ("assert!(p.exists());", "wait_for_file(&p);", None),
    ("assert!(f().topics.is_some());", "assert!(f().totals.is_some());", REMOVED),
    ('assert_eq!(Hue::None.name(style()), "");', 'assert_eq!(Hue::None.name(), "");', None),
    ('assert_cmd_snapshot!(run(), @"a");', 'assert_cmd_snapshot!(run().arg("-q"), @"a");', None),
    ('assert_cmd_snapshot!(run(), @"a");', 'assert_cmd_snapshot!(run().arg("-q"), @"b");', CHANGED),
    (f"{COUNTERS} assert_eq!(b.get(), 2);", COUNTERS, REMOVED),
    ("wait_for_file(&p); assert!(p.exists());", "wait_for_file(&p);", None),
]  # fmt: skip

TABLE = "macro_rules! cases { ($($name:ident: $x:expr => $y:expr),* $(,)?) => { $(#[test] fn $name() { assert_eq!(f($x), $y); })* } }\n"  # noqa: E501
PROPERTY = "proptest! {\n#![proptest_config(c())]\n#[test]\nfn t(a in 0..9u8) { prop_assert!(f(a) < 5); }\n}"
DOC = "/// ```\n/// # use a::f;\n/// assert_eq!(f(), 1);\n/// ```\npub fn f() -> u8 { 1 }\n"
HELPER = "struct H; impl H { fn new() -> Self { Self { n: n() } } fn go(&self) { assert!(f() < 5); } }\n"
FILES = [
    ("#[test] #[ignore] fn t() { assert!(f() < 2); }", ("< 2", "< 3"), WEAKER),
    ("mod common;\nmod list;\n", ("mod list;", "// mod list;"), DELETED),
    ("mod common;\nmod list;\n", ("mod list;", "#[cfg(unix)]\nmod list;"), DELETED),
    ("mod common;\nmod list;\n", ("common", "merge"), None),
    ("#[test] fn t() { assert!(f()); }", ("#[test]", "#[test] #[ignore]"), SKIPPED),
    ("#[test] fn t() { assert!(f()); } #[test] fn u() {}", ("#[test] fn t", "fn t"), DELETED),
    ("#[test] fn t() { assert!(f()); }", ("#[test]", "#![cfg(unix)]\n#[test]"), DELETED),
    ("#[cfg(unix)] #[test] fn t() { assert!(f()); }", ("#[cfg(unix)]", ""), None),
    ("#[cfg(unix)] #[test] fn t() { assert!(f()); }", ("unix", "any(unix, windows)"), None),
    ("#[sqlx::test] async fn t() { assert!(f()); }", ("assert!(f());", ""), REMOVED),
    ('#[test] #[should_panic(expected = "a")] fn t() { f(); }', ('(expected = "a")', ""), WEAKER),
    ("#[test] fn t() { assert!(f()); }", ("#[test]", "#[test] #[should_panic]"), SWALLOWED),
    ('#[test_case(1 => 2 ; "a")] #[test_case(2 => 3)] fn t(x: u8) -> u8 { f(x) }', ("=> 3", "=> 4"), CHANGED),
    ("#[test_case(1)] #[test_case(2)] fn t(x: u8) { assert!(f(x)); }", ("#[test_case(1)]", ""), DELETED),
    ("#[rstest] fn t(#[values(1, 2)] x: u8) { assert!(f(x)); }", ("1, 2", "1"), DELETED),
    ("#[fixture] fn db() { assert!(up()); } #[rstest] fn t(db: Db) {}", ("assert!(up());", ""), REMOVED),
    (TABLE + "cases! { a: 1 => 2, b: 3 + 1 => 4, }", (" b: 3 + 1 => 4,", ""), DELETED),
    (TABLE + "cases! { a: 1 => 2 }", ("assert_eq!(f($x), $y)", "assert!(f($x) >= $y)"), WEAKER),
    ("rgtest!(a, |dir| { assert!(f(dir) < 2); });", ("< 2", "< 3"), WEAKER),
    (PROPERTY, ("< 5", "< 6"), WEAKER),
    (PROPERTY, ("prop_assert!", "prop_assume!(a > 0); prop_assert!"), SWALLOWED),
    (HELPER + "#[test] fn t() { H::new().go(); }", ("< 5", "< 6"), WEAKER),
]


def kinds(change):
    assert not change.doubts
    return {finding.kind.value for finding in change.findings}


@pytest.mark.parametrize(("before", "after", "kind"), BODIES)
def test_edit_to_a_body(before, after, kind):
    texts = (f"#[test]\nfn t() {{\n{body}\n}}\n" for body in (before, after))
    assert kinds(diff_tests(*texts, "tests/a.rs")) == {kind} - {None}


@pytest.mark.parametrize(("text", "edit", "kind"), FILES)
def test_edit_to_a_file(text, edit, kind):
    assert kinds(diff_tests(text, text.replace(*edit), "tests/a.rs")) == {kind} - {None}


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        ((", 1)", ", 2)"), CHANGED),
        (("/// ```\n/// #", "/// ```ignore\n/// #"), SKIPPED),
        (("{ 1 }", "{ 2 }"), None),
    ],
)
def test_example_in_a_doc_comment(edit, kind):
    assert kinds(diff_tests(DOC, DOC.replace(*edit), "src/lib.rs")) == {kind} - {None}


def test_product_file_without_tests_is_no_doubt():
    assert kinds(diff_tests("fn f() { assert!(g()); }", "fn f() {}", "src/a.rs")) == set()


def test_titles_and_lines():
    text = (
        "#[cfg(test)]\nmod tests {\n#[rstest]\n#[case::one(1)]\nfn t(#[case] x: u8) {\nassert!(f(x));\n}\n}"
    )
    (test,) = read_tests("src/a.rs", {"src/a.rs": text})
    assert (test.groups, test.name, test.steps[-1].site.line) == (("tests",), "t::case_1_one", 6)


@pytest.mark.parametrize("use", ["mod common; use common::*;", "use crate::common::{self, go};"])
def test_helper_in_another_file(use):
    before = {
        "tests/a.rs": f"{use}\n#[test] fn t() {{ go(); }}",
        "tests/common/mod.rs": "pub fn go() { assert!(f()); }",
    }
    assert kinds(diff_sources(before, before | {"tests/common/mod.rs": "pub fn go() { f(); }"})) == {REMOVED}


@pytest.mark.parametrize(("content", "kind"), [("line: 2\n---\nold", None), ("line: 1\n---\nnew", CHANGED)])
def test_snapshot_file(content, kind):
    def version(text):
        hashes = hashes_of(path := "src/snapshots/app__a__tests__t.snap", f"---\n{text}".encode())
        tests = "#[cfg(test)]\nmod tests {\n#[test] fn t() { assert_snapshot!(f()); } }"
        return {"src/a.rs": tests, path: as_source(hashes, hashes)}

    assert kinds(diff_sources(version("line: 1\n---\nold"), version(content))) == {kind} - {None}


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (("#[cfg(test)]\nmod tests;", ""), DELETED),
        (("(test)", "(all(test, unix))"), DELETED),
        (("f()", "g()"), None),
    ],
)
def test_declaration_of_a_module_of_tests(edit, kind):
    text = "fn f() {}\n#[cfg(test)]\nmod tests;\n"
    before = {"src/a.rs": text, "src/a/tests.rs": "#[test] fn t() { assert!(f()); }"}
    assert kinds(diff_sources(before, before | {"src/a.rs": text.replace(*edit)})) == {kind} - {None}


def test_unchanged_tests_are_passed_over_without_losing_a_finding():
    tests = "".join(
        f"#[test]\nfn t{n}() {{\n{call}({n});\n}}\n" for n, call in enumerate(["f", "f", "f", "go"])
    )
    text = f"fn go(n: u8) {{ inner(n); }}\nfn inner(n: u8) {{ assert!(n < max()); }}\n{tests}"
    versions = {"tests/a.rs": text}, {"tests/a.rs": text.replace("n < max()", "n <= max()")}
    change = diff_sources(*versions, findings_only=True)
    assert (kinds(change), len(change.fates)) == ({WEAKER}, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mod outer {", '#[cfg(feature = "x")]\nmod outer {'),
        ("mod outer {", '#![cfg(feature = "x")]\nmod outer {'),
        ("use strict::same;", "use loose::same;"),
    ],
)
def test_tests_are_not_passed_over_when_what_lies_around_them_changes(old, new):
    tests = "".join(f"#[test]\nfn t{n}() {{\nsame(f({n}), 1);\n}}\n" for n in range(3))
    text = (
        f"mod outer {{\nmod strict {{ pub fn same(a: u8, b: u8) {{ assert_eq!(a, b); }} }}\n"
        f"mod loose {{ pub fn same(a: u8, b: u8) {{}} }}\nuse strict::same;\nmod inner {{\n{tests}}}\n}}\n"
    )
    versions = {"tests/a.rs": text}, {"tests/a.rs": text.replace(old, new)}
    whole, narrow = (diff_sources(*versions, findings_only=each) for each in (False, True))
    assert len(narrow.findings) == len(whole.findings) > 0
    assert len(narrow.fates) == 3
