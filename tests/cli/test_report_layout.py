"""Reports in a browser: on a phone, on a desk and on paper."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.cli.test_report import loans, prices, save

sync_api = pytest.importorskip("playwright.sync_api")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PRINTED_WIDTH = 680  # px, of A4 within the page's margins
VIEWS = [("screen", 400), ("screen", 700), ("screen", 1000), ("print", PRINTED_WIDTH)]
LONG = "<b>$\\x$" + "W" * 90
# What sticks out of the page or of its own box, what is scrolled or clipped, and broken pictures.
FAULTS = """() => [...document.querySelectorAll('html, body *')].filter(element => {
    const box = element.getBoundingClientRect();
    return box.left < 0 || box.right > innerWidth + 0.5
        || (element.clientWidth && element.scrollWidth > element.clientWidth + 1)
        || element.naturalWidth === 0;
}).map(element => element.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_context(offline=True).new_page()
        browser.close()


def price_table(rng):
    new = prices(rng, 200)
    save(old=prices(rng, 300), new=new.assign(y=1.6 * new.y))
    return "predict new.csv --train old.csv --target y --learner linear"


def rare_label(rng):
    save(old=loans(rng, 1200), new=loans(rng, 400))
    return "predict new.csv --train old.csv --target y --learner linear --event bad --select 0.5"


def forecast(rng):
    names = np.repeat(["a", LONG], 40)
    y = 1e13 * rng.normal(size=80).cumsum()
    save(old=pd.DataFrame({LONG: names, "t": [*range(40)] * 2, "y": y}))
    return f"forecast old.csv --time t --target y --series {LONG} --horizon 20 --event >0"


def long_names_and_many_labels(rng):
    table = pd.DataFrame(rng.normal(size=(700, 40))).add_prefix(LONG)
    table.insert(0, "id", [f"{at}{LONG * 9}" for at in range(700)])
    table[LONG] = [f"{int(8 * value) % 20}{LONG}" for value in table[f"{LONG}0"]]
    save(old=table[:600], new=table[600:])
    return f"predict new.csv --train old.csv --target {LONG} --learner linear --drop id"


def many_targets(rng):
    table = pd.DataFrame(1e9 * rng.normal(size=(110, 6))).add_prefix(LONG)
    save(old=table[:100], new=table[100:])
    targets = " ".join(f"--target {name}" for name in table.columns[:5])
    return f"predict new.csv --train old.csv {targets} --learner linear"


def next_label(rng):
    save(old=pd.DataFrame({LONG: [f"{at}{LONG}" for at in rng.poisson(1, 100)]}))
    return f"next old.csv --column {LONG}"


@pytest.mark.parametrize(
    "written",
    [price_table, rare_label, forecast, long_names_and_many_labels, many_targets, next_label],
)
def test_nothing_is_cut_off(run, rng, tab, written):
    result = run(f"{written(rng)} --report r.html")
    assert result.code == 0, result.err
    tab.goto(Path("r.html").resolve().as_uri())
    for media, width in VIEWS:
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(FAULTS) == [], (media, width)
    assert tab.locator("script, h1 b, td b, dd b, .bars b, figcaption b").count() == 0


def test_a_table_that_scrolls_would_be_noticed(tab):
    tab.set_content(f'<div style="overflow-x: auto"><table><tr><td>{"W" * 200}</table></div>')
    assert tab.evaluate(FAULTS)


def test_a_broken_promise_is_on_the_first_screen_of_a_phone(run, rng, tab):
    run(f"{price_table(rng)} --report r.html")
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 400, "height": 700})
    tab.goto(Path("r.html").resolve().as_uri())
    sync_api.expect(tab.get_by_text("The promise was broken", exact=True)).to_be_in_viewport(
        ratio=1
    )
    assert "was kept" not in tab.inner_text("body")
