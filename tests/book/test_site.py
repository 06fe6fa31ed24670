"""Read the built site in Chromium, served on loopback, with all else blocked."""

import os
import re
import shutil
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import combinations
from math import dist
from pathlib import Path
from threading import Thread
from urllib.parse import quote, unquote, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from print_book import find_browser, print_book
from pypdf import PdfReader

import tscbook
import tscbook.plots

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
CONTENTS = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
PAGES = [f"{name}.html" for name in CONTENTS]
DESKTOP, PHONE, PAPER = 1280, 360, 640
expect.set_options(timeout=30_000)

# Each word, the number of the chapter that teaches it, and its section's heading.
FIRST_HITS = [
    ("BiGRU", 7, "two directions"),
    ("GASF", 4, "from angles to an image"),
    ("DTW", 1, "dynamic time warping"),
    ("Wilcoxon", 2, "signed-rank"),
    ("soft threshold", 3, "hard and soft"),
    ("Toeplitz matrix", 5, "one dimension"),
    ("triplet loss", 6, "triplet"),
    ("attention", 9, "attention"),
    ("squash", 11, "a vector"),
    ("dilation", 14, "dilation"),
    ("spectrogram", 15, "spectrogram"),
    ("ridge regression", 16, "ridge"),
]

SETTLE = """async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""

# Safari does not keep the reader's place when something above them grows.
GROW_LATE = """() => {
  document.documentElement.style.overflowAnchor = "none";
  document.querySelector("h1").style.paddingTop = "300px";
}"""

FIND_MISS = """() => {
  const { top } = document.querySelector(":target").getBoundingClientRect();
  const below = top - document.querySelector(".top-bar").offsetHeight;
  const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  return below >= 0 && (below < 40 || atEnd) ? [] : [`missed anchor: by ${below} px`];
}"""

FIND_FLAWS = r"""() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const prose = document.querySelector("article").cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, .math, .moving-figure")
    .forEach((node) => node.remove());
  const rawTex = prose.textContent.match(/.{0,20}(\$|\\[a-zA-Z(\[]).{0,20}/g) ?? [];
  const untouched = all(".math:not(:has(mjx-container))").map((m) => m.textContent);
  return [
    ...[...rawTex, ...untouched].map((text) => `unrendered maths: ${text}`),
    ...all("mjx-merror").map((error) => `maths error: ${error.dataset.mjxError}`),
    ...all("img").filter((image) => !image.naturalWidth)
      .map((image) => `broken image: ${image.src.slice(0, 80)}`),
  ];
}"""

FIND_CLIPPED = """(boxes) => {
  const { clientWidth: width, scrollWidth } = document.documentElement;
  const clipped = (box) => box.scrollWidth > box.clientWidth + 1;
  return [
    ...[...document.querySelectorAll(`article :is(${boxes})`)].filter(clipped)
      .map((box) => `clipped at ${width} px: ${box.textContent.trim().slice(0, 60)}`),
    ...(scrollWidth > width ? [`sideways scroll: at ${width} px`] : []),
  ];
}"""
EVERY_BOX = ".formula, pre, .table-box, .scroll"
#: A phone's reader may swipe code or a table of numbers, but not a sentence.
NO_SWIPE = ".table-box:has(.stacks), p:has(.math)"
OPEN_FOLDS = (
    "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"
)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def browser():
    program = find_browser()
    if program is None:
        give_up = pytest.fail if os.getenv("CI") else pytest.skip
        give_up("No browser to read the site in: install Chromium, or set CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="module")
def site(browser, build_book, tmp_path_factory):
    output = tmp_path_factory.mktemp("site")
    if built := os.getenv("BUILT_SITE"):  # a copy, since some tests damage it
        return shutil.copytree(built, output / "html")
    result = build_book(ROOT, output)
    assert result.returncode == 0, result.stderr
    return output / "_build" / "html"


@pytest.fixture(scope="module")
def origin(site):
    """The site's address, which has a path, as it does on GitHub Pages."""
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def flaws():
    return []


@pytest.fixture
def page(browser, origin, flaws):
    """A tab that adds its script errors and outside requests to ``flaws``."""

    def block(route):
        flaws.append(f"outside request: {route.request.url}")
        route.abort()

    def note_error(message):
        if message.type == "error":
            flaws.append(f"console error: {message.text} {message.location['url']}")

    page = browser.new_page(viewport={"width": DESKTOP, "height": 800})
    page.route(lambda url: not url.startswith((origin, "file:")), block)
    page.on("pageerror", lambda error: flaws.append(f"script error: {error}"))
    page.on("console", note_error)
    yield page
    page.close()


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]*)"', path.read_text(encoding="utf-8")))


def broken_links(page, site, origin):
    for link in set(page.evaluate("[...document.links].map((link) => link.href)")):
        address = urlsplit(link)
        if address.netloc == urlsplit(origin).netloc:
            target = site.parent / unquote(address.path).lstrip("/")
            if not target.is_file():
                yield f"broken link: {link}"
            elif address.fragment and unquote(address.fragment) not in anchors(target):
                yield f"broken anchor: {link}"


def stuck_figures(page):
    for figure in page.locator(".moving-figure").all():
        image = figure.locator("img")
        expect(figure.locator("input").first).to_be_attached()
        for slider in figure.locator("input").all():
            last = int(slider.get_attribute("max"))
            pictures = set()
            for frame in (0, last, last // 3):  # a cycle may end where it began
                slider.fill(str(frame))
                image.evaluate("(image) => image.decode()")
                pictures.add(image.get_attribute("src"))
            if len(pictures) == 1:
                yield f"stuck figure: {image.get_attribute('alt')}"


def numb_figures(page):
    """Those that offer to follow the pointer, and show one state wherever it is."""
    for figure in page.locator(".follows-pointer").all():
        image, states = figure.locator("img"), set()
        image.scroll_into_view_if_needed()
        box = image.bounding_box()
        for step in range(25):
            across, down = 0.1 + 0.2 * (step % 5), 0.1 + 0.2 * (step // 5)
            page.mouse.move(
                box["x"] + across * box["width"], box["y"] + down * box["height"]
            )
            states.add(figure.locator(".moving-figure-label").text_content())
            if len(states) > 1:
                break
        else:
            yield f"numb figure: {image.get_attribute('alt')}"


def flaws_on_paper(page):
    page.set_viewport_size({"width": PAPER, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    yield from page.evaluate(FIND_CLIPPED, EVERY_BOX)
    if page.locator("details:not([open], .aside-code, .tscbook-report *)").count():
        yield "folded on paper"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="screen")
    if page.locator("article details[open]:not(.tscbook-report *)").count():
        yield "left open by printing"


@pytest.fixture
def proofread(page, site, origin, flaws):
    """Follow a link into a page, and read it on a desktop, on paper and on a phone."""

    def find_flaws(name):
        html = (site / name).read_text(encoding="utf-8")
        sections = re.findall(r'<section [^>]*id="([^"]*)"', html)
        page.goto(f"{origin}{name}#{sections[len(sections) * 2 // 3]}")
        page.evaluate(SETTLE)
        page.evaluate(GROW_LATE)
        page.evaluate(SETTLE)
        yield from page.evaluate(FIND_MISS)
        page.keyboard.press("Shift")  # the reader takes over
        yield from page.evaluate(FIND_FLAWS)
        yield from broken_links(page, site, origin)
        yield from flaws_on_paper(page)
        page.evaluate(OPEN_FOLDS)
        for width, boxes in [(PHONE, NO_SWIPE), (DESKTOP, EVERY_BOX)]:
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate(SETTLE)
            yield from page.evaluate(FIND_CLIPPED, boxes)
        yield from stuck_figures(page)
        yield from numb_figures(page)
        yield from flaws

    return find_flaws


@pytest.mark.parametrize("name", [*PAGES, "book/api/tscbook.TCNNClassifier.html"])
def test_page_has_no_flaw(proofread, name):
    assert list(proofread(name)) == []


SLIDER = '<img src="../_static/logo.svg"><input type="range" max="3">'
LABEL = '<span class="moving-figure-label">still</span>'
DAMAGE = [
    ("script error", "<script>undefinedFunction()</script>"),
    ("console error", '<script src="absent.js"></script>'),
    ("outside request", '<img src="https://example.invalid/pixel.png">'),
    ("broken link", '<a href="absent.html">link</a>'),
    ("broken anchor", '<a href="../book/references.html#absent">link</a>'),
    ("missed anchor", "<script>holdTarget = () => {}</script><p style='height: 99em'>"),
    ("broken image", '<img src="data:image/png;base64,AAAA">'),
    ("$x^2$", "<p>$x^2$</p>"),
    ("unrendered maths: y", '<span class="math">y^2</span>'),
    ("maths error", r'<span class="math">\(\nosuchcommand\)</span>'),
    ("sideways scroll: at 360", '<p style="width: 600px">wide</p>'),
    (
        "clipped at 1280 px: c",
        f'<div class="highlight-python"><pre>{"c" * 92}</pre></div>',
    ),
    (
        "clipped at 1280 px: f",
        rf'<div class="math"><p class="formula">\({"f+" * 50}\)</p></div>',
    ),
    (
        "clipped at 360 px: i",
        rf'<p><span class="math">\({"i+" * 20}i\)</span></p>',
    ),
    ("stuck figure", f'<p class="moving-figure">{SLIDER}</p>'),
    ("numb figure", f'<p class="follows-pointer">{SLIDER}{LABEL}</p>'),
]


def test_every_kind_of_damage_is_noticed(proofread, site):
    html = (site / "book/notation.html").read_text(encoding="utf-8")
    widest_code = f'<div class="highlight-python"><pre>{"w" * 88}</pre></div>'
    damage = "".join(damage for _, damage in DAMAGE) + widest_code
    damaged = html.replace("</article>", f"{damage}</article>")
    (site / "book/damaged.html").write_text(damaged, encoding="utf-8")
    found = "\n".join(proofread("book/damaged.html"))
    assert [flaw for flaw, _ in DAMAGE if flaw not in found] == []
    assert "www" not in found


def search(page, words):
    """Type into the search box, and give the list of hits."""
    field = page.locator("#search input")
    if not field.is_visible():
        page.get_by_role("button", name="Search").click()
    field.fill("")
    expect(page.locator("#search li")).to_have_count(0)
    field.fill(words)
    expect(page.locator("#search li").first).to_be_visible()
    return page.locator("#search li a")


def wrong_first_hits(page):
    for words, chapter, sign in FIRST_HITS:
        first = search(page, words).first
        address, text = first.get_attribute("href"), first.locator("b").text_content()
        if f"notebooks/{chapter:02}-" not in address or sign not in text.lower():
            yield words, address, text


def test_search_finds_first_the_passage_that_teaches_the_word(page, origin):
    page.goto(origin + PAGES[0])
    assert list(wrong_first_hits(page)) == []
    texts = (
        "PAGES.flatMap((p) => p.sections).flatMap((s) => s.passages).map((p) => p[1])"
    )
    assert re.findall(r".{0,20}\\[(\[].{0,20}", "\n".join(page.evaluate(texts))) == []
    page.locator("#search input").fill("(qqq*")
    expect(page.locator("#search")).to_contain_text("No passage")

    page.evaluate("PAGES = PAGES.filter(({ page }) => !page.includes('/07-'))")
    assert [words for words, *_ in wrong_first_hits(page)] == ["BiGRU"]


@pytest.mark.parametrize("served", [True, False], ids=["served", "as files"])
def test_reader_starts_searches_and_sees_the_word(page, site, origin, flaws, served):
    page.goto(f"{origin if served else site.as_uri() + '/'}index.html")
    begin = page.get_by_role("link", name="Begin with Chapter 1")
    expect(begin).to_be_in_viewport()
    page.wait_for_load_state()
    search(page, "GASF")
    page.keyboard.press("Enter")
    page.wait_for_url("**/04-*")
    page.evaluate(SETTLE)
    expect(page.locator(":target")).to_contain_text("GASF")
    assert page.evaluate(FIND_MISS) + flaws == []


def test_front_page_map_leads_to_every_chapter(page, origin):
    page.goto(origin + PAGES[0])
    links = page.locator(".book-map a").evaluate_all("(all) => all.map((a) => a.href)")
    assert links == [origin + name for name in PAGES if name.startswith("notebooks/")]


def test_drawer_opens_on_a_phone_and_closes_after_a_tap(page, origin):
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.goto(origin + "book/glossary.html")
    drawer = page.locator("#contents")
    expect(drawer).to_be_hidden()
    page.get_by_role("button", name="Contents").click()
    drawer.get_by_text("False friends").click()
    expect(drawer).to_be_hidden()
    assert page.evaluate(FIND_MISS) == []
    page.set_viewport_size({"width": DESKTOP, "height": 800})
    drawer.get_by_role("link", name="References").click()
    expect(page).to_have_url(origin + "book/references.html")


def test_dark_theme_is_remembered_and_prints_black_on_white(page, origin):
    page.goto(origin + PAGES[0])
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 30)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("#about-the-book p").first).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator(".book-map img").first).to_have_css("filter", "none")


def luminance(colour):
    linear = [((value / 255 + 0.055) / 1.055) ** 2.4 for value in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_dark_figure_has_the_pages_ground_and_distinct_colours(page, origin):
    names = ["BLUE", "ORANGE", "GREEN", "RED", "PURPLE", "SKY", "GREY", "INK"]
    colours = ["white", *(getattr(tscbook.plots, name) for name in names)]
    stripes = "".join(
        f'<rect x="{9 * i}" width="9" height="9" fill="{colour}"/>'
        for i, colour in enumerate(colours)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="81" height="9">{stripes}</svg>'
    )
    page.emulate_media(color_scheme="dark")
    page.goto(origin + "book/references.html")
    image = f'<img src="data:image/svg+xml,{quote(svg)}">'
    page.locator("h1").evaluate("(title, image) => (title.innerHTML = image)", image)
    shot = Image.open(BytesIO(page.locator("h1 img").screenshot())).convert("RGB")
    ground, *marks = (shot.getpixel((9 * i + 4, 4)) for i in range(len(colours)))
    assert dist(ground, (22, 25, 30)) < 2
    assert min(map(luminance, marks)) + 0.05 > 3 * (luminance(ground) + 0.05)
    assert min(dist(*pair) for pair in combinations(marks, 2)) > 50


def test_pdf_has_contents_bookmarks_solutions_and_inner_links(browser, site, tmp_path):
    print_book(browser, site, tmp_path / "book.pdf", only=["04-", "notation"])
    pdf = PdfReader(tmp_path / "book.pdf")
    part, (chapter, sections) = pdf.outline[1:3]
    assert part.title == "Series as pictures"
    assert chapter.title == "4. The polar Gram encoding"
    assert sections[-1].title == "Exercises"
    start, end = map(pdf.get_destination_page_number, [chapter, sections[-1]])
    assert "The polar Gram encoding" in pdf.pages[start].extract_text()
    assert re.search(rf"Exercises\s+{end + 1}\b", pdf.pages[1].extract_text())
    assert "Correct." in "".join(page.extract_text() for page in pdf.pages[end:])
    links = [link.get_object() for page in pdf.pages for link in page.annotations or []]
    assert any("equation-4-3" in link.get("/Dest", "") for link in links)
    assert not any("file:" in link["/A"]["/URI"] for link in links if "/A" in link)


def test_api_page_has_every_public_name(site):
    names = {
        f"{module.__name__}.{name}"
        for module in (tscbook, tscbook.plots)
        for name in module.__all__
        if not name.isupper()  # the colours
    }
    assert names - anchors(site / "book/api.html") == set()
