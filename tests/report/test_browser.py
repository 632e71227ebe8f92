"""The reports as a reader meets them, in headless Chromium."""

import json
import os
import shutil
from functools import reduce

import pytest

from tests.report.results import HOSTILE_CLASSES, HOSTILE_MARKERS, KINDS

# Anything that is wider than its own box, and so is cut off, spills over or scrolls.
OVERFLOWING = """() => [...document.querySelectorAll('body, body *')]
    .filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 120))"""
NUMBERS = """() => [...document.querySelectorAll('[data-key]')]
    .map(e => [e.dataset.key, e.textContent])"""


@pytest.fixture(scope="module")
def browser():
    lacking = pytest.fail if os.environ.get("ROCPANEL_REQUIRE_BROWSER") == "1" else pytest.skip
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        lacking("the reports were not opened in a browser: there is no chromium on the PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("the reports were not opened in a browser: playwright is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def visit(browser, written):
    """Open a report. Returns the page, and whatever it logged, asked for or popped up."""
    page, events = browser.new_page(), []
    page.on("console", lambda message: events.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: events.append(f"error: {error}"))
    page.on("dialog", lambda dialog: (events.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))

    def open_report(kind, unfolded=True):
        events.clear()
        page.set_viewport_size({"width": 1280, "height": 800})
        page.emulate_media(media="screen")
        page.goto((written(kind) / "report.html").as_uri())
        if unfolded:
            page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
        return page, events

    return open_report


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_is_whole_and_offline(visit, kind):
    page, events = visit(kind)
    assert [event for event in events if not event.startswith("data:")] == [page.url]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert widths and min(widths) > 0
    assert page.locator("script, iframe, img:not(figure img)").count() == 0
    targets = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash)")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => '#' + e.id)")
    assert set(targets) <= set(ids) and len(ids) == len(set(ids))

    for media, width in (("screen", 1280), ("screen", 390), ("print", 680)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(OVERFLOWING) == [], (media, width)


@pytest.mark.parametrize("kind", KINDS)
def test_the_numbers_shown_are_those_of_the_summary(visit, written, kind):
    summary = json.loads((written(kind) / "summary.json").read_text(encoding="utf-8"))
    shown = visit(kind)[0].evaluate(NUMBERS)
    for key, text in shown:
        value = reduce(lambda v, k: v[int(k) if k.isdigit() else k], key.split("."), summary)
        digits = text.replace("\N{MINUS SIGN}", "-").replace(",", "").rstrip("%")
        half_a_digit = 0.5001 * 10.0 ** -len(digits.partition(".")[2])
        value *= 100 if text.endswith("%") else 1
        assert float(digits) == pytest.approx(value, abs=half_a_digit), key
    needed = {"auc", "auc_interval.0", "auc_interval.1", "error"}
    needed |= {key for key in ("p_value", "sensitivity", "specificity") if summary.get(key)}
    if kind == "pairwise":
        needed = {f"pairs.2.{key}" for key in ("auc", "auc_low", "auc_high", "p_holm")}
    assert needed <= {key for key, _ in shown}


@pytest.mark.parametrize("kind", ["signal", "multiclass", "evaluate"])
def test_hostile_names_are_shown_as_text(visit, kind):
    page = visit(kind)[0]
    for table in ("#panel-table", "#constants"):
        assert sorted(page.locator(f"{table} tbody th").all_text_contents()) == sorted(
            HOSTILE_MARKERS
        )
    assert all(name in page.inner_text("h1") for name in HOSTILE_CLASSES)
    assert page.inner_text("#command").startswith("rocpanel run 'cohort <1>.csv'")


def test_the_first_screen_has_the_verdict_the_figures_and_the_markers(visit):
    page = visit("noise")[0]
    assert page.inner_text(".headline") == "There is no evidence of a usable panel."
    assert "not to be relied on" in page.inner_text("#markers")
    for part in (".verdict", ".checks", ".tiles", "#markers", "#roc_curve"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 800, part


def test_each_pair_links_to_its_own_report_and_back(visit):
    page = visit("pairwise")[0]
    overview = page.url
    page.locator("#pair-table a").first.click()
    assert page.inner_text("h1") == f"{HOSTILE_CLASSES[1]} versus {HOSTILE_CLASSES[0]}"
    page.locator(".aside a").click()
    assert page.url == overview


def test_details_fold_away_on_a_screen_and_print(visit):
    page, is_shown = visit("signal", unfolded=False)[0], "element => element.checkVisibility()"
    assert not page.locator("#constants").evaluate(is_shown)
    page.emulate_media(media="print")
    assert page.locator("#constants").evaluate(is_shown)
