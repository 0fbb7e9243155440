import re

import pytest
from playwright.sync_api import expect


def formula(visitor):
    return visitor.page.locator(".st-key-formula annotation").text_content()


def title(visitor, key):
    return visitor.read(key, "c.layout.title.text")


def trace(visitor, key, name, coordinate="y"):
    return visitor.read(key, f"[...c._fullData.find(t => t.name == '{name}').{coordinate}]")


def accuracies(visitor):
    return [float(text.split("%")[0]) for text in visitor.scores()]


def test_a_tilted_ellipse_mends_the_vote_and_the_hinge_ends_at_the_margin(visit):
    visitor = visit("learn")
    regions = "c._fullData[0].z.flat().join('')"
    before = visitor.read("regions", regions)
    assert title(visitor, "regions").endswith("2 for A, 3 for B")
    assert "1.00 & 0.00" in formula(visitor)

    visitor.press("Tilt", "Home")
    assert title(visitor, "regions").endswith("5 for A, 0 for B")
    assert visitor.read("regions", regions) != before
    assert "1.00 & -0.98" in formula(visitor)
    euclidean, tilted, _ = accuracies(visitor)
    assert tilted > euclidean + 25

    visitor.page.get_by_text("2 · A triplet").click()
    expect(visitor.chart("hinge")).to_contain_text("Loss 1.44: wrong order")
    expect(visitor.page).to_have_url(re.compile(r"lesson=2&far=1.0&weight1=1.0&weight2=1.0$"))

    visitor.press("Position of far", *["ArrowRight"] * 3)
    assert title(visitor, "hinge") == "Loss 0.75: inside the margin"
    assert r"\mathbf{0.75}" in formula(visitor)

    visitor.press("Position of far", *["ArrowRight"] * 3)
    assert trace(visitor, "triplet", "far", "x") == pytest.approx([1.6])
    assert title(visitor, "hinge") == "Loss 0.00: satisfied"
    assert r"\mathbf{0.00}" in formula(visitor)


def test_the_optimiser_steps_plays_and_resets(visit):
    visitor = visit("learn?lesson=4&lam=10&n_constraints=1000")
    heading = visitor.chart("descent").locator(".gtitle")
    visitor.page.get_by_role("button", name="Step").click()
    expect(heading).to_contain_text("Step 1:")

    visitor.page.get_by_role("button", name="Play").click()
    expect(heading).to_have_text(re.compile(r"Step \d\d:"))
    visitor.click("Pause")
    paused = title(visitor, "descent")
    visitor.settle()
    assert title(visitor, "descent") == paused

    visitor.page.get_by_role("button", name="Play").click()
    expect(heading).to_contain_text("Step 1,000:")
    expect(visitor.page.get_by_role("button", name="Play")).to_be_visible()
    run, (optimum, _) = (trace(visitor, "descent", n) for n in ("optimiser", "exact optimum"))
    assert run[0] > 10 * optimum
    assert optimum < run[-1] < 1.05 * optimum

    visitor.page.get_by_role("button", name="Reset", exact=True).click()
    expect(heading).to_contain_text("Step 0:")
    assert trace(visitor, "descent", "optimiser") == run[:1]
