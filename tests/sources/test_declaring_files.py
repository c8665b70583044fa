import pytest

from truegreen.core import records
from truegreen.sources.declaring_files import DeclaringFiles

GO = "func TestA(t *testing.T) {}\n"
RUST = "mod tests {\n#[test]\nfn works() {}\n}\n"
JAVA = "package shop;\nclass CartTest { void pays() {} }\n"
SOURCES = {
    "api/main_test.go": GO,
    "api/cart/cart_test.go": GO + "func TestSuite(t *testing.T) {}\n",
    "api/cart/pay_test.go": "func (s *Suite) TestPay() {}\n",
    "api/old/cart/cart_test.go": GO,
    "crates/core/src/lib.rs": RUST,
    "crates/core/src/cart.rs": RUST,
    "crates/core/src/tax/mod.rs": RUST,
    "crates/core/src/tax/rates/tests.rs": "#[rstest]\nfn works() {}\n",
    "crates/core/tests/api.rs": "#[test]\nfn works() {}\ncases!(by_macro);",
    "crates/cli/src/main.rs": RUST,
    "a/src/test/java/shop/CartTest.java": JAVA,
    "b/src/test/java/shop/CartTest.java": JAVA,
    "a/src/test/java/bank/CartTest.java": "package bank;\nclass CartTest {}\nclass SecondTest {}\n",
    "Shop.Tests/Cart.cs": "\ufeffnamespace Shop.Tests;\npartial class CartTests { void Pays() {} }",
    "Shop.Tests/Cart.Tax.cs": "namespace Shop {\n namespace Tests {"
    " partial class CartTests { void Taxes(int a) {} } } }",
    "test/user_test.rb": "module Admin\n  class UserTest < Minitest::Test\n",
}


@pytest.mark.parametrize(
    ("suite", "title", "file"),
    [
        ("example.com/shop", "TestA", "api/main_test.go"),
        ("example.com/shop/cart", "TestA/no_coupon", "api/cart/cart_test.go"),
        ("example.com/shop/old/cart", "TestA", "api/old/cart/cart_test.go"),
        ("example.com/shop/cart", "TestSuite/TestPay", "api/cart/pay_test.go"),
        ("example.com/shop/cart", "TestGone", None),
        ("shop-core", "tests::works", "crates/core/src/lib.rs"),
        ("shop-core", "cart::tests::works", "crates/core/src/cart.rs"),
        ("crates/core/src/lib.rs", "tax::tests::works", "crates/core/src/tax/mod.rs"),
        ("shop-core", "tax::rates::tests::works::case_1", "crates/core/src/tax/rates/tests.rs"),
        ("shop-core::api", "works", "crates/core/tests/api.rs"),
        ("crates/core/tests/api.rs", "by_macro", "crates/core/tests/api.rs"),
        ("shop-cli::bin/shop", "tests::works", "crates/cli/src/main.rs"),
        ("shop.CartTest", "pays()", "b/src/test/java/shop/CartTest.java"),
        ("bank.SecondTest", "pays", "a/src/test/java/bank/CartTest.java"),
        ("other.CartTest", "pays", None),
        ("Shop.Tests.CartTests", "Pays", "Shop.Tests/Cart.cs"),
        ("Shop.Tests.CartTests", "Taxes(a: 1)", "Shop.Tests/Cart.Tax.cs"),
        ("Shop.Tests.CartTests", "A display name", None),
        ("Admin::UserTest", "test_name", "test/user_test.rb"),
        ("Checkout", "pays by card", None),
    ],
)
def test_the_file_of_a_reported_test(suite, title, file):
    test = records.TestResult(title, records.Outcome.PASSED, [], None, suite)
    [placed] = DeclaringFiles(SOURCES).place([test], "/ci/b/target/surefire-reports/TEST-x.xml")
    assert (placed.file, test.file) == (file, None)
