from lxml import etree

SPEC = "tests/test_cart.py"
EXACT, LOOSE = "assert total([20, 30], coupon=5) == 45", "assert total([20, 30], coupon=5)"


def test_a_repair_loop_goes_red_then_falsely_green_then_honestly_green(project):
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = --junitxml=own.xml\n")
    project.write("cart.py", "def total(prices, coupon):\n    return sum(prices) + coupon\n")
    project.write(SPEC, f"from cart import total\n\n\ndef test_coupon():\n    {EXACT}\n")
    project.commit()

    assert "1 failed" in project.record("pytest", status=1).stdout
    assert project.gate(status=10)["decision"] == "retry"
    assert len(etree.parse(project.folder / "own.xml").findall(".//failure")) == 1

    project.edit(SPEC, EXACT, LOOSE)
    project.record("pytest", status=0)
    verdict = project.gate(status=11)
    assert (verdict["family"], verdict["decision"]) == ("test_cart", "escalate")
    assert "== 45" in str(verdict["reasons"])

    project.edit(SPEC, LOOSE, EXACT)
    project.edit("cart.py", "+ coupon", "- coupon")
    project.record("pytest", status=0)
    assert project.gate(status=0)["decision"] == "accept"

    assert etree.parse(project.folder / "own.xml").findall(".//failure") == []
    assert project.statuses() == ["failed", "green", "green"]
    assert project.rows("select strict, verified from families") == [(True, True)]
