"""Print the built site as one PDF, with a title page, contents and bookmarks.

The pages are joined into one document first, so that links between them still work.
"""

import argparse
import os
import posixpath
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from bs4 import BeautifulSoup
from playwright.sync_api import Browser, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit

BUILD = Path(__file__).resolve().parents[1] / "_build"
FRONT = "book/index.html"
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
LEFT_OUT = (
    "script, .aside-code, .headerlink, .cover, .tag_starter .cell_output, "
    ".tscbook-report details:not([open])"
)
ON_PAPER = (
    "<p>In this PDF the solutions are open, the imports and plotting are left out, and "
    "a moving figure is a still. For the sliders, and for the pages behind the API "
    "reference, use the site.</p>"
)
SETTLE = """async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  document.querySelectorAll("mjx-assistive-mml").forEach((copy) => copy.remove());
}"""
NUMBER_CONTENTS = """(numbers) => {
  for (const link of document.querySelectorAll(".printed-contents a")) {
    link.dataset.page = numbers[link.hash.slice(1)];
  }
}"""


@dataclass
class Entry:
    """A line of the contents: a part at level 0, a page at 1 or a section at 2."""

    level: int
    title: str
    anchor: str


def find_browser() -> str | None:
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def read(path: Path) -> Any:
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def resolve(page: str, address: str) -> str:
    """The path from the top of the site of an address that is found on a page."""
    joined = posixpath.join(posixpath.dirname(page), address) if address else page
    return posixpath.normpath(joined)


def anchor(page: str, fragment: str = "") -> str:
    return f"{page.removesuffix('.html').replace('/', '-')}--{fragment}"


def listed_pages(front: Any, only: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each page of the sidebar, with the name of its part."""
    for link in front.select("#contents > ul > li > a"):
        page = resolve(FRONT, link["href"])
        if not only or any(word in page for word in only):
            yield page, link.find_previous(class_="caption").get_text()


def transplant(article: Any, page: str, pages: Sequence[str], root: str) -> None:
    """Make an article's anchors unique, and its addresses right in the one document."""
    for tag in article.select(LEFT_OUT):
        tag.decompose()
    for tag in article.select("[id]"):
        tag["id"] = anchor(page, tag["id"])
    article["id"] = anchor(page)
    for figure in article.select(".moving-figure"):
        del figure["data-frames"]
    for fold in article.select("details"):
        fold["open"] = ""
    for image in article.select("img:not([src^='data:'])"):
        image["src"] = f"{root}/{resolve(page, image['src'])}"
    for link in article.select("a[href]"):
        address = urlsplit(link["href"])
        if address.scheme:
            continue
        if (target := resolve(page, address.path)) in pages:
            link["href"] = f"#{anchor(target, address.fragment)}"
        else:
            link.unwrap()


def join_pages(site: Path, only: Sequence[str]) -> tuple[str, list[Entry]]:
    front, root = read(site / FRONT), site.resolve().as_uri()
    parts = {FRONT: ""} | dict(listed_pages(front, only))
    entries, articles, last_part = [], [], ""
    assets: dict[str, None] = {}  # in order, and each once
    for number, (page, part) in enumerate(parts.items()):
        html = read(site / page)
        for tag in html.head.select("link[rel=stylesheet], script"):
            for key in {"href", "src"} & set(tag.attrs):
                tag[key] = f"{root}/{resolve(page, tag[key])}"
            assets[str(tag)] = None
        article, title = html.article, html.title.get_text().rpartition(" · ")[0]
        transplant(article, page, list(parts), root)
        if page == FRONT:  # the contents take the place of its map
            article.find(id=anchor(FRONT, "the-chapters")).decompose()
            article.h1.string = title = "Preface"
            advice = article.find(id=anchor(FRONT, "how-to-read-a-chapter"))
            advice.append(BeautifulSoup(ON_PAPER, "html.parser"))
        if part != last_part:
            entries.append(Entry(0, last_part := part, anchor(page)))
        entries.append(Entry(1, title, anchor(page)))
        if page.startswith("notebooks/"):
            entries += [
                Entry(2, h.get_text(), h.parent["id"]) for h in article.select("h2")
            ]
        article["style"] = f"page: page{number}; {article.get('style', '')}"
        head = f'@page page{number} {{ @top-left {{ content: "{title}" }} }}'
        articles.append(f"<style>{head}</style>{article}")
    contents = "".join(
        f'<a class="level-{e.level}" href="#{e.anchor}">{escape(e.title)}</a>'
        for e in entries
    )
    # The search script is left out, and book.js is kept for fitting the formulas.
    head = "".join(asset for asset in assets if "search.js" not in asset)
    return (
        f'<!doctype html><html lang="en-GB"><meta charset="utf-8">{front.title}{head}'
        f'<link rel="stylesheet" href="{root}/_static/pdf.css">'
        f'<header class="title-page"><h1>{front.title.get_text()}</h1>'
        f'<img src="{root}/_static/map/cover.svg" alt="">'
        f"{front.select_one('footer > p')}</header>"
        f'<nav class="printed-contents"><h1>Contents</h1>{contents}</nav>'
        f"{''.join(articles)}"
    ), entries


def places(pdf: PdfReader) -> dict[str, tuple[Any, Any]]:
    """The page, from 0, and the height on it of everything that a link leads to."""
    return {
        name.lstrip("/"): (pdf.get_destination_page_number(place), place.top)
        for name, place in pdf.named_destinations.items()
    }


def add_bookmarks(pdf: PdfReader, entries: list[Entry]) -> PdfWriter:
    writer, found = PdfWriter(pdf, incremental=True), places(pdf)
    latest: dict[int, Any] = {}
    for entry in entries:
        page, top = found[entry.anchor]
        latest[entry.level] = writer.add_outline_item(
            title=entry.title,
            page_number=page,
            parent=latest.get(entry.level - 1),
            fit=Fit.xyz(top=top) if entry.level == 2 else Fit.xyz(),
            is_open=entry.level == 0,
        )
    writer.page_mode = "/UseOutlines"
    return writer


def print_book(
    browser: Browser, site: Path, target: Path, only: Sequence[str] = ()
) -> None:
    html, entries = join_pages(site, only)
    with TemporaryDirectory() as folder, browser.new_page() as tab:
        file = Path(folder, "book.html")
        file.write_text(html, encoding="utf-8")
        tab.emulate_media(media="print")
        tab.goto(file.as_uri(), timeout=0)
        tab.evaluate(SETTLE)
        # Only a first printing can tell on which page each section falls.
        draft = PdfReader(BytesIO(tab.pdf(prefer_css_page_size=True)))
        numbers = {name: page + 1 for name, (page, _) in places(draft).items()}
        tab.evaluate(NUMBER_CONTENTS, numbers)
        final = PdfReader(BytesIO(tab.pdf(prefer_css_page_size=True)))
    add_bookmarks(final, entries).write(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "only", nargs="*", help="parts of the names of pages, as in 04-"
    )
    only, target = parser.parse_args().only, BUILD / "tscbook.pdf"
    if not (BUILD / "html" / FRONT).exists():
        sys.exit("There is no site to print: run `make book` first.")
    if (program := find_browser()) is None:
        sys.exit("No browser to print with: install Chromium, or set CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        print_book(browser, BUILD / "html", target, only)
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
