"""The real site in Chromium, from file://, at the width of a phone."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest
from bs4 import BeautifulSoup
from sphinx_external_toc.parsing import parse_toc_yaml

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
CONTENTS = list(parse_toc_yaml(ROOT / "_toc.yml"))
CONTENTS += sorted(f"chapters/{path.stem}" for path in ROOT.glob("chapters/problems-*.md"))
NOTEBOOKS = [name for name in CONTENTS if (ROOT / f"{name}.ipynb").exists()]
CHAPTERS = [name for name in NOTEBOOKS if re.match(r"chapters/(\d+|a)_", name)]
BAD_TEX = "mjx-merror, mjx-assistive-mml mtext[mathcolor=red], .math:not(:has(mjx-container))"
# A display scrolls, but a formula in a line of text can neither scroll nor wrap.
CUT_OFF = """formulas => formulas.filter(formula => formula.getBoundingClientRect().right
    > formula.closest(".admonition, body").getBoundingClientRect().right)
    .map(formula => formula.parentElement.textContent)"""


@pytest.fixture(scope="module")
def site(browser):
    subprocess.run([sys.executable, "-m", "lecturelib", "build", ROOT], check=True)
    return ROOT / "_build" / "html"


@pytest.fixture
def visit(browser):
    """Return a function that opens a file, and gives the page and a list of what goes wrong."""
    context = browser.new_context(viewport={"width": 390, "height": 800}, offline=True)
    context.set_default_timeout(180_000)

    def open_page(path, query=""):
        page, faults = context.new_page(), []

        def note_request(request):
            if not request.url.startswith(("file:", "data:")):
                faults.append(f"outside request: {request.url}")

        page.on("request", note_request)
        page.on("console", lambda m: m.type == "error" and faults.append(f"console: {m.text}"))
        page.on("pageerror", lambda error: faults.append(f"console: {error}"))
        page.goto(path.as_uri() + query)
        page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        # Folded solutions must be as sound as the rest.
        page.eval_on_selector_all(
            ".toggle-hidden", "all => all.forEach(e => e.classList.remove('toggle-hidden'))"
        )
        page.evaluate("async () => { await document.fonts.ready; }")
        return page, faults

    yield open_page
    context.close()


def page_faults(page):
    faults = [f"bad TeX: {text}" for text in page.locator(BAD_TEX).all_text_contents()]
    inline = page.locator("mjx-container:not([display]) > mjx-math")
    faults += [f"cut off: {text}" for text in inline.evaluate_all(CUT_OFF)]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("sideways scroll")
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    anchors = {}
    for link in map(urlparse, set(links)):
        target = Path(url2pathname(link.path))
        if link.scheme != "file":
            continue
        if link.fragment and target.is_file() and target not in anchors:
            soup = BeautifulSoup(target.read_bytes(), "html.parser")
            anchors[target] = {tag["id"] for tag in soup.find_all(id=True)}
        if not target.is_file() or (
            link.fragment and unquote(link.fragment) not in anchors[target]
        ):
            faults.append(f"broken link: {link.geturl()}")
    return faults


def move_from_the_keyboard(slider):
    for label in slider.locator("label").all():
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            label.locator("input").press(key)
            frame = slider.locator("img:visible")  # strict: exactly one
            seen.append((frame.get_attribute("src"), label.locator("output").inner_text()))
        assert seen[0][0] != seen[2][0]
        assert seen[0][1] != seen[1][1]


@pytest.mark.parametrize("name", [*CONTENTS, "search", "genindex"])
def test_a_page_is_sound_and_its_sliders_move(site, visit, name):
    page, faults = visit(site / f"{name}.html")
    assert page_faults(page) == []
    sliders = page.locator(".book-slider").all()
    assert sliders or name not in CHAPTERS
    for slider in sliders:
        move_from_the_keyboard(slider)
    assert faults == []


def test_the_checks_can_fail(site, visit, tmp_path):
    spoiled = tmp_path / "spoiled.html"
    spoiled.write_text(
        f'<script src="{(site / "_static/mathjax/tex-chtml-full.js").as_uri()}"></script>'
        '<img src="http://127.0.0.1:9/x.png"><script>undefinedName</script>'
        r'<p class="math">\(\nosuchmacro\)</p><div style="width: 500px">wide</div>'
        r'<p class="admonition" style="width: 20px; overflow: hidden">\(a + b + c\)</p>'
        '<a href="gone.html">file</a><a href="#gone">anchor</a>',
        encoding="utf-8",
    )
    page, faults = visit(spoiled)
    kinds = [fault.split(":")[0] for fault in page_faults(page) + faults]
    expected = "outside request, console, bad TeX, cut off, sideways scroll, broken link"
    assert {*kinds} == {*expected.split(", ")}
    assert kinds.count("broken link") == 2


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_chapter_is_light_and_offers_its_notebook(site, name):
    path = site / f"{name}.html"
    assert path.stat().st_size <= 1.5e6
    soup = BeautifulSoup(path.read_bytes(), "html.parser")
    offered = path.parent / soup.select_one("a.btn-download-source-button")["href"]
    assert offered.read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()


def test_the_front_page_search_and_the_menu_work(site, visit):
    page, faults = visit(site / "search.html", "?q=sensitivity")
    page.locator("#search-results a", has_text="Logistic regression").first.click()
    page.wait_for_url(lambda url: "search.html" not in url)
    page.locator("button.primary-toggle:visible").click()
    page.locator("a:visible", has_text="Notation").first.click()
    page.wait_for_url("**/notation.html")
    page.goto((site / "index.html").as_uri())
    page.wait_for_url("**/chapters/index.html")
    assert faults == []


def test_dark_mode_follows_the_system(site, visit):
    page, _ = visit(site / f"{CHAPTERS[0]}.html")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.documentElement.dataset.theme === 'dark'")
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, background.removeprefix("rgb(").removesuffix(")").split(","))) < 60
