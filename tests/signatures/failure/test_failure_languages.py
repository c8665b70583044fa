"""Short messages in the wording of the tools of Go, Java, C#, Rust and Ruby."""

import pytest

from truegreen.signatures.failure import classify

ASSERTION, CONTRACT, ELEMENT = "assertion_mismatch", "method_contract_mismatch", "selector_readiness"
NETWORK, NO_BUILD, TIMEOUT = "navigation_timeout", "non_executable_output", "test_timeout"
MISSING = f"{CONTRACT} hallucinated_api_or_selector"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Error Trace:\ta_test.go:4\nError:\tReceived unexpected error:\n\tno stock", ASSERTION),
        ("Error Trace:\ta_test.go:4\nError:\tReceived unexpected error:\n\tconnection refused", NETWORK),
        ("a_test.go:4:\nExpected\n  <string>: connection refused\nto be empty", ASSERTION),
        ("a_test.go:4:\nExpected a boolean.  Got:\n  <int>: 1", CONTRACT),
        (
            "Error:\tExpected value not to be nil.\npanic: runtime error: nil pointer dereference",
            f"{ASSERTION} {CONTRACT}",
        ),
        ("a_test.go:4: the cart was not emptied", ASSERTION),
        ("a_test.go:4: starting\npanic: close of closed channel", ""),
        ("a_test.go:4: starting\ntesting.go:9: race detected during execution of test", "application_error"),
        ("Expected: an instance of a.Cart\n  but: <java.lang.NullPointerException> is not", ASSERTION),
        (
            'System.TimeoutException : Timeout 900ms exceeded.\nCall log:\n - waiting for GetByText("a")',
            ELEMENT,
        ),
        ("a_test.go:4: open cart: EOF", ""),
        ("a_test.go:4:2: undefined: cart.Sum", f"{NO_BUILD} {MISSING}"),
        ("a_test.go:4:2: undefined: sum", f"{NO_BUILD} {CONTRACT}"),
        ("panic: test timed out after 10m0s", TIMEOUT),
        ("java.util.NoSuchElementException: No value present", ""),
        ("org.openqa.selenium.NoSuchElementException: #pay", ELEMENT),
        ("Unexpected exception, expected<a.SoldOut> but was<java.lang.NullPointerException>", ASSERTION),
        (
            "AssertionFailedError: Cart is not displayed ==> expected: <true> but was: <false>",
            "visibility_assertion",
        ),
        ("org.mockito.exceptions.misusing.NotAMockException:", CONTRACT),
        ("A.java:[4,2] cannot find symbol\n  symbol:   method sum()", f"{NO_BUILD} {MISSING}"),
        ("ConditionTimeoutException: Condition with a.B was not fulfilled within 2 seconds.", TIMEOUT),
        ("Did not expect cart to be empty.", ASSERTION),
        ("Expected invocation on the mock once, but was 0 times: x => x.Pay()", ASSERTION),
        (
            "A.cs(4,2): error CS0103: The name 'sum' does not exist in the current context",
            f"{NO_BUILD} {CONTRACT}",
        ),
        ("Test exceeded Timeout value of 900ms", TIMEOUT),
        ("thread 'a' panicked at src/lib.rs:4:2:\ncalled `Option::unwrap()` on a `None` value", CONTRACT),
        ("thread 'a' panicked at src/lib.rs:4:2:\ncalled `Result::unwrap()` on an `Err` value: Sold", ""),
        ("error[E0599]: no method named `sum` found for struct `Cart`", f"{NO_BUILD} {MISSING}"),
        ("note: test did not panic as expected", ASSERTION),
        ("expected SoldOut, got #<NoMethodError: undefined method `sum' for nil>", ASSERTION),
        ("NoMethodError: undefined method 'sum' for nil", CONTRACT),
        ("NoMethodError: undefined method `sum' for #<Cart id: nil>", MISSING),
        ('expected to find css "h1" but there were no matches', f"{ASSERTION} {ELEMENT}"),
        ("LoadError:\n  cannot load such file -- cart", NO_BUILD),
    ],
)
def test_signatures(message, expected):
    assert set(classify(message).signatures) == set(expected.split())


def test_a_long_go_log_does_not_stop_a_pattern():
    log = ("a_test.go:1: a " * 66 + "\n") * 60
    assert classify(log + "a_test.go:9: got 1, want 2").signatures == (ASSERTION,)
