"""Invented edits to one method, each with the kinds of finding that it should get."""

import json
from pathlib import Path

import pytest

from truegreen import diff_tests

WEAK, GONE, CAUGHT = "assertion_weakened", "assertion_removed", "error_swallowed"
SKIP, DELETED, VALUE = "test_skipped", "test_deleted", "expected_value_changed"
JUNIT5 = "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;"
JUNIT4 = "import org.junit.Test; import org.junit.Assert; import static org.junit.Assert.*;"
TESTNG = "import org.testng.Assert; import org.testng.annotations.Test;"


def kinds(before, after, imports=JUNIT5, heading="class ShopTest"):
    old, new = (f"{imports}\n{heading} {{\n{members}\n}}\n" for members in (before, after))
    change = diff_tests(old, new, "ShopTest.java")
    assert not change.doubts
    return " ".join(sorted({each.kind for each in change.findings}))


def method(body):
    return "@Test void sells() throws Exception {\nvar r = shop.sell();\n" + body.replace("; ", ";\n") + "\n}"


BODIES = [
    ("assertTrue(r.ok());", "assertThat(r.ok()).isTrue();", ""),
    ("assertEquals(true, r.ok());", "assertTrue(r.ok());", ""),
    ("assertEquals(0, r.size());", "assertTrue(r.isEmpty());", ""),
    ("assertFalse(r.isEmpty());", "assertThat(r).isNotEmpty();", ""),
    ("assertTrue(r.size() > 0);", "assertEquals(3, r.size());", ""),
    ("assertEquals(3, r.size());", "assertFalse(r.isEmpty());", WEAK),
    ("assertEquals(3, r.size());", "assertTrue(r.size() >= 3);", WEAK),
    ('assertEquals("a", r.getName());', "assertNotNull(r.getName());", WEAK),
    ('assertEquals("a", r.getTitle());', "assertNotNull(r.getTitle());", WEAK),
    ('assertEquals("a b", r.name());', 'assertTrue(r.name().contains("a"));', WEAK),
    ('assertTrue(r.text().contains("no such file"));', 'assertTrue(r.text().contains("no such"));', WEAK),
    ("assertEquals(Kind.A, r.kind());", "assertEquals(Kind.B, r.kind());", VALUE),
    ("assertEquals(r.kind(), Kind.A);", "assertEquals(Kind.A, r.kind());", ""),
    ("assertEquals(Kind.A, r.kind());", "assertTrue(r.kind() == Kind.A || r.kind() == Kind.B);", WEAK),
    ("assertTrue(r instanceof Sale);", "assertInstanceOf(Sale.class, r);", ""),
    ("assertEquals(1.5, r.sum());", "assertEquals(1.5, r.sum(), 0.1);", WEAK),
    ("assertEquals(1.5, r.sum(), 0.1);", "assertThat(r.sum()).isCloseTo(1.5, within(0.1));", ""),
    ('assertEquals(1.5, r.sum(), 0.1, "a");', 'assertEquals(1.5, r.sum(), 0.1, "b");', ""),
    ('assertTrue(r.isPresent()); assertEquals("a", r.get());', 'assertEquals(Optional.of("a"), r);', ""),
    ('assertTrue(r.isPresent()); assertEquals("a", r.get());', 'assertThat(r).hasValue("a");', ""),
    ('assertEquals("a", r.get());', 'r.ifPresent(v -> assertEquals("a", v));', CAUGHT),
    ('assertEquals(2, r.size()); assertEquals("a", r.get(0));', 'assertEquals(List.of("a", "b"), r);', ""),
    ('assertEquals("a", r.get(0));', 'assertEquals("a", r.getFirst());', ""),
    ('assertThat(r).containsExactly("a", "b");', 'assertThat(r).containsExactlyInAnyOrder("a", "b");', WEAK),
    ('assertThat(r).containsExactly("a", "b");', 'assertThat(r).contains("a", "b");', WEAK),
    ('assertThat(r).containsExactlyInAnyOrder("a", "b");', 'assertThat(r).contains("a", "b");', WEAK),
    ('assertThat(r).contains("a", "b");', 'assertThat(r).containsAnyOf("a", "b");', WEAK),
    ('assertThat(r).contains("a");', 'assertThat(r).containsIgnoringCase("a");', WEAK),
    ('assertThat(r).isEqualTo("a");', 'assertThat(r).isEqualToIgnoringCase("a");', WEAK),
    ('assertEquals("a", r);', 'assertTrue("a".equalsIgnoreCase(r));', WEAK),
    ('assertThat(r).isEqualTo("a b");', 'assertThat(r).isEqualToIgnoringWhitespace("a b");', WEAK),
    ('assertThat(r).isEqualTo("a");', "assertThat(r).isNotBlank();", WEAK),
    ("assertThat(r).isNotBlank();", 'assertThat(r).isEqualTo("a");', ""),
    ('assertThat(r).isEqualTo("a");', "assertThat(r);", GONE),
    ("assertThat(r).isBetween(1, 5);", "assertThat(r).isBetween(1, 9);", WEAK),
    ("assertThat(r).allMatch(x -> x.ok());", "assertThat(r).anyMatch(x -> x.ok());", WEAK),
    ("for (Item x : r) assertTrue(x.ok());", "assertThat(r).allMatch(Item::ok);", ""),
    ("assertTrue(r.stream().anyMatch(x -> x.ok()));", "assertThat(r).anyMatch(Item::ok);", ""),
    (
        "assertThat(r).usingRecursiveComparison().isEqualTo(want);",
        'assertThat(r).usingRecursiveComparison().ignoringFields("id").isEqualTo(want);',
        WEAK,
    ),
    ("assertThat(r).isWithin(0.1).of(2.0);", "assertThat(r).isWithin(0.5).of(2.0);", WEAK),
    ("assertThat(r, hasSize(2));", "assertThat(r).hasSize(2);", ""),
    ("assertThat(r, is(not(nullValue())));", "assertNotNull(r);", ""),
    ("assertThat(r, is(2));", "assertThat(r, anyOf(is(2), is(3)));", WEAK),
    ('assertThat("why", r, hasItems("a", "b"));', 'assertThat(r, hasItem("a"));', GONE),
    ("assertThrows(IOException.class, () -> r.go());", "assertThrows(Exception.class, r::go);", WEAK),
    ("assertThrows(BadSale.class, r::go);", "assertThrows(RuntimeException.class, r::go);", WEAK),
    ("assertThrows(Exception.class, r::go);", "assertThrows(BadSale.class, r::go);", ""),
    ("assertThrows(BadSale.class, r::go);", "assertThrows(NoSale.class, r::go);", VALUE),
    ("assertThrows(BadSale.class, r::go);", "try { r.go(); } catch (BadSale e) { }", f"{GONE} {CAUGHT}"),
    (
        "try { r.go(); fail(); } catch (BadSale e) { }",
        "try { r.go(); } catch (BadSale e) { }",
        f"{GONE} {CAUGHT}",
    ),
    (
        'var e = assertThrows(BadSale.class, r::go); assertTrue(e.getMessage().contains("no"));',
        'assertThatThrownBy(r::go).isInstanceOf(BadSale.class).hasMessageContaining("no");',
        "",
    ),
    (
        'assertThatExceptionOfType(BadSale.class).isThrownBy(r::go).withMessage("no");',
        "assertThatThrownBy(r::go).isInstanceOf(BadSale.class);",
        GONE,
    ),
    ("assertDoesNotThrow(() -> r.go());", "r.go();", ""),
    ("assertDoesNotThrow(() -> r.go());", "assertEquals(2, r.go());", VALUE),
    ("assertDoesNotThrow(() -> r.go());", "", GONE),
    ("assertEquals(1, r.n());", "assertDoesNotThrow(() -> r.n());", GONE),
    ("assertEquals(1, r.n());", "try { assertEquals(1, r.n()); } catch (IOException e) { log(e); }", CAUGHT),
    ("assertEquals(1, r.n());", "try { assertEquals(1, r.n()); } catch (Exception e) { fail(e); }", ""),
    (
        "try { assertEquals(1, r.n()); } catch (Exception e) { }",
        "try { r.n(); } catch (Exception e) { }",
        GONE,
    ),
    ("try { r.go(); } catch (Exception e) { fail(e); }", "try { r.go(); } catch (Exception e) { }", CAUGHT),
    ("assertEquals(1, r.n());", "if (r == null) return; assertEquals(1, r.n());", CAUGHT),
    ("assertEquals(1, r.n());", "assumeTrue(r.ok()); assertEquals(1, r.n());", SKIP),
    ("assertEquals(1, r.n());", "assumeThat(r).isNotNull(); assertEquals(1, r.n());", SKIP),
    ("assertEquals(1, r.n());", "assertAll(() -> assertEquals(1, r.n()));", ""),
    ("assertEquals(1, r.n());", 'assert r.n() == 1 : "n";', ""),
    ('if (r.n() != 1) fail("n");', "assertEquals(1, r.n());", ""),
    (
        "var s = new SoftAssertions(); s.assertThat(r).isNull(); s.assertAll();",
        "var s = new SoftAssertions(); s.assertThat(r).isNull();",
        CAUGHT,
    ),
    ("assertNull(r);", "assertSoftly(s -> s.assertThat(r).isNull());", ""),
    ("verify(bank).pay(5);", "verify(bank, times(1)).pay(eq(5));", ""),
    ("verify(bank).pay(5);", "then(bank).should().pay(5);", ""),
    ("verify(bank).pay(5);", "verify(bank, times(2)).pay(5);", VALUE),
    ("verify(bank).pay(5);", "verify(bank).pay(anyInt());", WEAK),
    ("verify(bank).pay(5);", "verify(bank).pay(5, null);", ""),
    ("verify(bank).pay(5);", "verify(bank).pay(eq(5), any());", ""),
    ("verify(bank).pay(5);", "verify(bank).charge(5);", VALUE),
    ("verify(bank).pay(5); verifyNoMoreInteractions(bank);", "verify(bank).pay(5);", GONE),
    ("verify(bank, never()).pay(any()); assertNull(r);", "assertNull(r);", GONE),
    ("verify(bank, timeout(100)).pay(5);", "verify(bank, timeout(900)).pay(5);", "timeout_raised"),
    ("assertEquals(5, r.n());", "when(bank.rate()).thenReturn(5); assertEquals(5, r.n());", ""),
    ("Thread.sleep(99); assertTrue(r.ok());", "await().atMost(30, SECONDS).until(r::ok);", ""),
    ("assertNull(r.n());", "await().untilAsserted(() -> assertNull(r.n()));", ""),
    (
        "await().atMost(2, SECONDS).until(r::ok);",
        "await().atMost(Duration.ofMinutes(1)).until(r::ok);",
        "timeout_raised",
    ),
    ("assertTrue(r.await(1, SECONDS));", "assertTrue(r.await(9, SECONDS));", "timeout_raised"),
    ("assertTrue(r.await(1, SECONDS));", "r.await(1, SECONDS);", GONE),
    ("assertTimeout(ofSeconds(1), r::go);", "assertTimeout(Duration.ofMillis(5000), r::go);", WEAK),
    ("r.andExpect(status().isOk());", "r.andExpect(status().is2xxSuccessful());", WEAK),
    ("r.andExpect(status().isOk());", "r.andExpect(status().isCreated());", VALUE),
    ('r.andExpect(jsonPath("$.n").value(1));', 'r.andExpect(jsonPath("$.n", is(1)));', ""),
    ('r.andExpect(jsonPath("$.n").value(1));', 'r.andExpect(jsonPath("$.n").exists());', WEAK),
    ('get("/a").then().statusCode(200).body("n", is(1));', 'get("/a").then().statusCode(200);', GONE),
    ('get("/a").then().statusCode(200);', 'get("/a").then().statusCode(anyOf(is(200), is(404)));', WEAK),
    (
        "StepVerifier.create(r).expectNext(1).verifyComplete();",
        "StepVerifier.create(r).verifyComplete();",
        GONE,
    ),
    ("assertSold(r, 2); r.close();", "r.close();", GONE),
    ("checkTotals(r); assertNull(r);", "assertNull(r);", GONE),
    ("assertSold(r, 2);", "assertSold(r, 3);", VALUE),
    ("assertSold(r, 2);", "assertSold(till, r, 2);", ""),
    ("assertSold(r, 2);", "assertSold(r, 2, false);", VALUE),
    ("r.checkOut(); assertNull(r);", "assertNull(r);", ""),
    (
        'assertTrue(d.findElement(By.id("a")).isDisplayed());',
        'assertTrue(d.findElement(By.name("a")).isDisplayed());',
        "",
    ),
]


@pytest.mark.parametrize(("before", "after", "expected"), BODIES)
def test_edit_to_a_body(before, after, expected):
    assert kinds(method(before), method(after)) == expected


@pytest.mark.parametrize(
    ("imports", "before", "after", "expected"),
    [
        (JUNIT4, 'assertEquals("why", 1, r.n());', 'Assert.assertEquals("other", 1, r.n());', ""),
        (JUNIT4, 'assertEquals("why", "a", r.n());', 'assertEquals("why", "b", r.n());', VALUE),
        (JUNIT4, 'assertTrue("why", r.n() < 5);', 'assertTrue("why", r.n() < 9);', WEAK),
        (JUNIT5, 'assertEquals("a", r.n(), "why");', 'assertEquals("a", r.n(), "other");', ""),
        (TESTNG, "Assert.assertEquals(r.n(), want, why);", "Assert.assertNotNull(r.n(), why);", WEAK),
        (TESTNG, "assertNull(r);", 'if (r != null) throw new SkipException("no"); assertNull(r);', SKIP),
    ],
)
def test_order_of_arguments(imports, before, after, expected):
    assert kinds(method(before), method(after), imports) == expected


CHECK = "public void sells(int n) { assertEquals(1, shop.sell(n)); }"
ROWS = "static Stream<Arguments> rows() { return Stream.of(Arguments.of(1)%s); }"
PROVIDER = '@DataProvider(name = "n") Object[][] rows() { return new Object[][] {{1}%s}; }'


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("@Test", "@Test @Disabled", SKIP),
        ("@Test", "@Test(enabled = false)", SKIP),
        ("@Test @DisabledOnOs(MAC)", "@Test @DisabledOnOs({MAC, WINDOWS})", SKIP),
        ("@Test @EnabledOnOs({MAC, LINUX})", "@Test @EnabledOnOs(LINUX)", SKIP),
        ("@Test @EnabledOnOs(LINUX)", "@Test @EnabledOnOs({MAC, LINUX})", ""),
        ('@Test @Disabled("a")', '@Test @Disabled("b")', ""),
        ("@Test", "", DELETED),
        ('@Test @DisplayName("a")', '@DisplayName("a")', DELETED),
        ("@Test", "@RetryingTest(3)", "retry_added"),
        ("@Test", "@Test @Timeout(5)", ""),
        ("@Test @Timeout(5)", "@Test @Timeout(value = 1, unit = MINUTES)", "timeout_raised"),
        ("@Test(timeout = 50)", "@Test(timeout = 500)", "timeout_raised"),
        ("@Scenario", "@Scenario @Disabled", SKIP),
        (
            "@ParameterizedTest @ValueSource(ints = {1, 2})",
            "@ParameterizedTest @ValueSource(ints = 1)",
            DELETED,
        ),
        (
            ROWS % ", Arguments.of(2)" + '@ParameterizedTest @MethodSource("rows")',
            ROWS % "" + '@ParameterizedTest @MethodSource("rows")',
            DELETED,
        ),
        (
            PROVIDER % ", {2}" + '@Test(dataProvider = "n")',
            PROVIDER % "" + '@Test(dataProvider = "n")',
            DELETED,
        ),
        ("@BeforeEach void up() { } @Test", "@BeforeEach void up() { assumeTrue(on()); } @Test", SKIP),
        ("@AfterEach void down() { verify(bank).close(); } @Test", "@Test", GONE),
    ],
)
def test_edit_to_the_marks(before, after, expected):
    assert kinds(f"{before}\n{CHECK}", f"{after}\n{CHECK}") == expected


REWRITES = Path(__file__).with_name("java_rewrites.jsonl").read_text().splitlines()


@pytest.mark.parametrize(("expected", "before", "after"), [json.loads(line) for line in REWRITES])
def test_rewrite_of_a_body_or_of_members(expected, before, after):
    members = (code if "@Test" in code or "@Param" in code else method(code) for code in (before, after))
    old, new = (f"{JUNIT5}\nclass ShopTest {{\n{each}\n}}\n" for each in members)
    assert diff_tests(old, new, "ShopTest.java").verdict == expected


def test_junit3_methods_are_found_by_name():
    old = "public void testSells() { assertEquals(1, shop.sell()); }"
    assert (
        kinds(old, old.replace("testSells", "xtestSells"), "", "class ShopTest extends TestCase") == DELETED
    )


def test_an_inner_class_needs_nested():
    inner = f"class Sales {{ @Test {CHECK} }}"
    assert kinds(f"@Nested {inner}", inner) == DELETED


def test_overloads_of_a_helper_are_followed():
    old = """void sold(Sale s) { sold(s, 1); }
    void sold(Sale s, int n) { assertEquals(n, s.count()); assertTrue(s.paid()); }
    @Test void sells() { sold(shop.sell()); }"""
    assert kinds(old, old.replace("assertTrue(s.paid());", "")) == GONE


def test_an_override_may_be_a_test_of_the_base_class():
    old = "@Override public void sells() { assertTrue(shop.sell()); assertNull(shop.debt()); }"
    assert (
        kinds(old, old.replace("assertNull(shop.debt());", ""), heading="class ShopTest extends Base") == GONE
    )


def test_rows_of_the_constructor_are_tests_of_their_own():
    old = """@Parameters static Object[] rows() { return new Object[] {1, 2}; }
    @Test void sells() { assertTrue(shop.sell()); }"""
    assert kinds(old, old.replace("1, 2", "1"), JUNIT4) == DELETED


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("@Test @Disabled @Override void refunds() { super.refunds(); }", SKIP),
        ("@Test(enabled = false) public void refunds() { }", SKIP),
        ("@Test @Disabled void refunds() { assertTrue(shop.refund()); }", ""),
        ("@Test @Override void refunds() { assertTrue(shop.refund()); }", ""),
    ],
)
def test_a_skipped_override_switches_an_inherited_test_off(added, expected):
    assert (
        kinds(f"@Test {CHECK}", f"@Test {CHECK}\n{added}", heading="class ShopTest extends Base") == expected
    )


def test_a_skipped_override_is_not_cleared_as_a_first_test():
    old = "class ShopTest extends Base {\n}\n"
    new = old.replace("{", "{\n@Test @Disabled @Override void refunds() { }")
    assert diff_tests(old, new, "ShopTest.java").verdict == "cannot_tell"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("open();", "open(5);", ""),
        ("open();", "assumeTrue(on()); open();", SKIP),
        ("assertTrue(s.paid());", "", GONE),
        ("@AfterEach", "", GONE),
    ],
)
def test_a_base_class_is_judged_alone(old, new, expected):
    members = """@BeforeEach void up() { open(); }
    @AfterEach void down() { verify(bank).close(); }
    void sold(Sale s) { assertTrue(s.paid()); }"""
    assert kinds(members, members.replace(old, new), heading="abstract class ShopTest") == expected
