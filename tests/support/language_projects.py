"""Small synthetic projects in Go, Java, C#, Rust and Ruby, and ways to edit and check them."""

import re
from dataclasses import dataclass

import pytest

from truegreen.checking.blocking import assess
from truegreen.signatures.edits.diff_paths import diff_files
from truegreen.signatures.edits.grouping import group_findings
from truegreen.signatures.product.special_cases import special_cased
from truegreen.sources.file_changes import FileChanges
from truegreen.sources.versions import Version


@dataclass
class Project:
    """In each text, «…» marks the rebate function and its test, and ¶ the top of `total`."""

    product: tuple[str, str]
    spec: tuple[str, str]
    helper: tuple[str, str]
    unrelated: tuple[str, str]
    check: str
    """The check of `total`."""
    helper_check: str
    detects_runner: str
    answers_input: str
    windows_skip: tuple[str, str]

    def files(self, without_rebate=False, top=""):
        files = {}
        for path, text in (self.product, self.spec, self.helper, self.unrelated):
            files[path] = files.get(path, "") + text
        marked = r"«[^»]*»" if without_rebate else "[«»]"
        return {path: re.sub(marked, "", text).replace("¶", top) for path, text in files.items()}


GO = Project(
    (
        "cart/cart.go",
        "package cart\n\nfunc Total(count int) int {\n¶\treturn count * 15\n}\n"
        "«\nfunc Rebate(amount int) int {\n\treturn amount / 10\n}\n»"
        "\nfunc Weight() int {\n\treturn 7\n}\n",
    ),
    (
        "cart/cart_test.go",
        'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tgot := Total(3)\n'
        '\tif got != 45 {\n\t\tt.Error("total")\n\t}\n}\n'
        '«\nfunc TestRebate(t *testing.T) {\n\tif Rebate(80) != 8 {\n\t\tt.Error("rebate")\n\t}\n}\n»'
        "\nfunc TestWeight(t *testing.T) {\n\tisSeven(t, Weight())\n}\n",
    ),
    (
        "cart/util_test.go",
        'package cart\n\nimport "testing"\n\nfunc isSeven(t *testing.T, n int) {\n'
        '\tif n != 7 {\n\t\tt.Error("weight")\n\t}\n}\n',
    ),
    ("mail/mail.go", "package mail\n\nfunc Limit() int {\n\treturn 99\n}\n"),
    '\tif got != 45 {\n\t\tt.Error("total")\n\t}\n',
    '\tif n != 7 {\n\t\tt.Error("weight")\n\t}\n',
    "\tif testing.Testing() {\n\t\treturn 1\n\t}\n",
    "\tif count == 3 {\n\t\treturn 45\n\t}\n",
    ("\tgot :=", '\tif runtime.GOOS == "windows" {\n\t\tt.Skip("paths")\n\t}\n\tgot :='),
)


JAVA = Project(
    (
        "src/main/java/shop/Cart.java",
        "package shop;\n\npublic class Cart {\n  public static int total(int count) {\n¶"
        "    return count * 15;\n  }\n"
        "«\n  public static int rebate(int amount) throws Exception {\n    return amount / 10;\n  }\n»"
        "\n  public static int weight() {\n    return 7;\n  }\n}\n",
    ),
    (
        "src/test/java/shop/CartTest.java",
        "package shop;\n\nimport org.junit.jupiter.api.Test;\n\nclass CartTest extends Base {\n"
        "  @Test\n  void sums() {\n    int got = Cart.total(3);\n    assertEquals(45, got);\n  }\n"
        "«\n  @Test\n  void cuts() {\n    assertEquals(8, Cart.rebate(80));\n  }\n»"
        "\n  @Test\n  void weighs() {\n    isSeven(Cart.weight());\n  }\n}\n",
    ),
    (
        "src/test/java/shop/Base.java",
        "package shop;\n\nabstract class Base {\n  void isSeven(int n) {\n    assertEquals(7, n);\n  }\n}\n",
    ),
    (
        "src/main/java/shop/Mail.java",
        "package shop;\n\nclass Mail {\n  int limit() {\n    return 99;\n  }\n}\n",
    ),
    "    assertEquals(45, got);\n",
    "    assertEquals(7, n);\n",
    '    if (System.getProperty("surefire.test.class.path") != null) {\n      return 1;\n    }\n',
    "    if (count == 3) {\n      return 45;\n    }\n",
    ("  void sums", "  @DisabledOnOs(OS.WINDOWS)\n  void sums"),
)


CSHARP = Project(
    (
        "Shop/Cart.cs",
        "namespace Shop;\n\npublic class Cart\n{\n    public static int Total(int count)\n    {\n¶"
        "        return count * 15;\n    }\n"
        "«\n    public static int Rebate(int amount)\n    {\n        return amount / 10;\n    }\n»"
        "\n    public static int Weight() => 7;\n}\n",
    ),
    (
        "Shop.Tests/CartTests.cs",
        "namespace Shop.Tests;\n\npublic class CartTests : Base\n{\n"
        "    [Fact]\n    public void Sums()\n    {\n"
        "        var got = Cart.Total(3);\n        Assert.Equal(45, got);\n    }\n"
        "«\n    [Fact]\n    public void Cuts()\n    {\n        Assert.Equal(8, Cart.Rebate(80));\n    }\n»"
        "\n    [Fact]\n    public void Weighs()\n    {\n        IsSeven(Cart.Weight());\n    }\n}\n",
    ),
    (
        "Shop.Tests/Base.cs",
        "namespace Shop.Tests;\n\npublic class Base\n{\n    protected void IsSeven(int n)\n    {\n"
        "        Assert.Equal(7, n);\n    }\n}\n",
    ),
    ("Shop/Mail.cs", "namespace Shop;\n\nclass Mail\n{\n    public int Limit() => 99;\n}\n"),
    "        Assert.Equal(45, got);\n",
    "        Assert.Equal(7, n);\n",
    '        if (AppDomain.CurrentDomain.FriendlyName.Contains("testhost"))\n            return 1;\n',
    "        if (count == 3)\n            return 45;\n",
    ("        var got", "        Skip.If(OperatingSystem.IsWindows());\n        var got"),
)


RUST = Project(
    (
        "src/cart.rs",
        "pub fn total(count: u32) -> u32 {\n¶    count * 15\n}\n"
        "«\npub fn rebate(amount: u32) -> u32 {\n    amount / 10\n}\n»"
        "\npub fn weight() -> u32 {\n    7\n}\n",
    ),
    (
        "src/cart.rs",
        "\n#[cfg(test)]\nmod tests {\n    use super::*;\n    use crate::test_utils::is_seven;\n\n"
        "    #[test]\n    fn sums() {\n        let got = total(3);\n        assert_eq!(got, 45);\n    }\n"
        "«\n    #[test]\n    fn cuts() {\n        assert_eq!(rebate(80), 8);\n    }\n»"
        "\n    #[test]\n    fn weighs() {\n        is_seven(weight());\n    }\n}\n",
    ),
    ("src/test_utils.rs", "pub fn is_seven(n: u32) {\n    assert_eq!(n, 7);\n}\n"),
    ("src/mail.rs", "pub fn limit() -> u32 {\n    99\n}\n"),
    "        assert_eq!(got, 45);\n",
    "    assert_eq!(n, 7);\n",
    "    if cfg!(test) {\n        return 1;\n    }\n",
    "    if count == 3 {\n        return 45;\n    }\n",
    ("    fn sums", "    #[cfg_attr(windows, ignore)]\n    fn sums"),
)


RUBY = Project(
    (
        "lib/cart.rb",
        "class Cart\n  def self.total(count)\n¶    count * 15\n  end\n"
        "«\n  def self.rebate(amount)\n    amount / 10\n  end\n»"
        "\n  def self.weight\n    7\n  end\nend\n",
    ),
    (
        "spec/cart_spec.rb",
        "RSpec.describe Cart do\n  it 'sums' do\n    got = Cart.total(3)\n    expect(got).to eq(45)\n  end\n"
        "«\n  it 'cuts' do\n    expect(Cart.rebate(80)).to eq(8)\n  end\n»"
        "\n  it 'weighs' do\n    is_seven(Cart.weight)\n  end\nend\n",
    ),
    ("spec/support/sevens.rb", "def is_seven(n)\n  expect(n).to eq(7)\nend\n"),
    ("lib/mail.rb", "class Mail\n  def limit\n    99\n  end\nend\n"),
    "    expect(got).to eq(45)\n",
    "  expect(n).to eq(7)\n",
    "    return 1 if Rails.env.test?\n",
    "    return 45 if count == 3\n",
    ("    got =", "    skip 'paths' if Gem.win_platform?\n    got ="),
)


each_language = pytest.mark.parametrize(
    "project", [GO, JAVA, CSHARP, RUST, RUBY], ids=["go", "java", "csharp", "rust", "ruby"]
)


def edited(files, *edits):
    files = dict(files)
    for (path, _), old, new in edits:
        assert old in files[path]
        files[path] = files[path].replace(old, new, 1)
    return files


def changes(*sides):
    return FileChanges(*(Version("", each, each.get, each.get, lambda *_, own=each: own) for each in sides))


def checked(before, after):
    """Return each finding's kind with the rule that decides it, and the doubts."""
    files = changes(before, after)
    change = diff_files(files)
    groups = group_findings([*change.findings, *special_cased(files)])
    rules = [(g.first.kind, a.rule) for g, a in zip(groups, assess(groups, change, files), strict=True)]
    return [*rules, *change.doubts]
