"""The API reference says what the package does, and its links lead somewhere."""

import doctest
import inspect
import json
import os
import pkgutil
import re
import subprocess
import sys
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from book_api import Reference, notebook
from book_docstrings import Descriptions, Entry, arguments, documented, entries, methods
from bs4 import BeautifulSoup
from sklearn.base import BaseEstimator

import tscbook
import tscbook.plots

ROOT = Path(__file__).parents[2]
REFERENCE = Reference(ROOT, repository="")
NAMES, DESCRIBED = REFERENCE.names, REFERENCE.described
ESTIMATORS = [
    name
    for name in tscbook.__all__
    if inspect.isclass(NAMES[name].item) and issubclass(NAMES[name].item, BaseEstimator)
]
PAPERS = (ROOT / "book/papers.md").read_text("utf-8")
PACKAGE_CELLS = [
    row.split("|")[3]
    for table in re.findall(r"\| Package \|\n((?:\|.*\n)+)", PAPERS)
    for row in table.splitlines()
]


def test_every_public_name_is_listed():
    public = {
        f"{module.__name__}.{name}"
        for module in (tscbook, tscbook.plots)
        for name in module.__all__
        if not (module is tscbook.plots and name.isupper())  # the colours
    }
    assert public - REFERENCE.paths == set()


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_and_attribute_has_its_own_description(name):
    item = NAMES[name].item
    found = DESCRIBED.parameters(item) | DESCRIBED.attributes(item)
    for word, method in methods(item).items():
        own = DESCRIBED.parameters(method)
        if word != "fit" and hasattr(item, "fit"):
            own.pop("X", None)  # the page says once that it is as in `fit`
        found |= {f"{word}({key})": entry for key, entry in own.items()}
    assert [key for key, entry in found.items() if not entry.text] == []
    assert [key for key, entry in found.items() if "As for" in entry.text] == []


@pytest.mark.parametrize("name", tscbook.__all__)
def test_no_docstring_describes_a_parameter_that_is_not_there(name):
    item = NAMES[name].item
    for each in [item, *methods(item).values()]:
        own = inspect.cleandoc(each.__doc__).partition("Parameters\n----------\n")[2]
        assert set(entries(own.split("\n\n")[0])) <= set(arguments(each))


def test_names_that_share_a_sentence_count_as_undescribed():
    section = "a, b : int\n    Two things.\nc, d\n    As for `paa`.\ne : str\n"
    assert entries(section) == {
        **dict.fromkeys("ab", Entry("int", "")),
        **dict.fromkeys("cd", Entry("", "As for `paa`.")),
        "e": Entry("str", ""),
    }


def test_a_borrowed_description_is_followed_and_must_exist():
    def borrower(size, absent):
        """Borrow.

        Parameters
        ----------
        size
            As for `paa`. At least two.
        absent
            As for `paa`.
        """

    borrower.__module__ = "tscbook"
    described = Descriptions({"paa": tscbook.paa})
    assert described.find(borrower, "size") == Entry(
        "int", "The number of segments. At least two."
    )
    with pytest.raises(LookupError, match="paa does not describe absent"):
        described.find(borrower, "absent")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_documented_attributes_exist_after_a_fit(name):
    kind = NAMES[name].item
    cheap = {"epochs": 1, "importance": True, "families": ["spectrum"], "n_kernels": 84}
    cheap["metric"] = "dtw"
    if name == "EnsembleClassifier":
        cheap["members"] = [tscbook.MLPClassifier("plain")]
    elif hasattr(kind, "recipes"):
        cheap["recipe"] = "plain"
    model = kind(**{k: v for k, v in cheap.items() if k in arguments(kind)})
    X = np.random.default_rng(0).normal(size=(8, 2, 32))
    model.fit(X, [0, 1] * 4)
    names = DESCRIBED.attributes(kind)
    assert names
    assert [each for each in names if not hasattr(model, each)] == []


@pytest.mark.parametrize("name", [k for k, v in NAMES.items() if is_dataclass(v.item)])
def test_a_record_has_the_fields_that_it_documents(name):
    item = NAMES[name].item
    assert set(documented(item, "Attributes")) <= set(arguments(item))


@pytest.mark.parametrize("name", [k for k, v in NAMES.items() if v.chapter])
def test_the_chapter_speaks_of_the_name_or_of_its_file(name):
    cells = json.loads(notebook(ROOT, NAMES[name].chapter).read_text("utf-8"))["cells"]
    text = " ".join("".join(cell["source"]) + str(cell["metadata"]) for cell in cells)
    module = NAMES[name].item.__module__
    beside = [k for k, v in NAMES.items() if v.item.__module__ == module]
    subject = re.sub("(?<=.)(Classifier|Recipe)$", "", name)
    words = "|".join(map(re.escape, [subject, module, *beside]))
    assert re.search(rf"\b({words})\b", text, re.IGNORECASE)


def test_a_page_gives_the_value_of_none_under_each_recipe():
    page = REFERENCE.page(NAMES["TCNNClassifier"])
    assert "None means ``50`` (default), ``20`` (plain) or ``70`` (paper)." in page
    assert "None means ``0.5`` in every recipe." in page
    assert "``0.001`` in every" in REFERENCE.page(NAMES["MLPClassifier"])


def test_a_property_has_its_type():
    assert DESCRIBED.attributes(tscbook.MPCA)["ranks_"].kind == "tuple[int, int]"
    found = DESCRIBED.attributes(NAMES["Comparison"].item)
    assert (found["scores"].kind, found["command"].kind) == ("DataFrame", "str or None")


def test_each_example_as_shown_imports_all_that_it_uses(tmp_path):
    """The doctests run them, but among the names of their modules."""
    for key, name in NAMES.items():
        for example in REFERENCE.example(name.item):
            (tmp_path / f"{key}.py").write_text(doctest.script_from_examples(example))
    assert len(list(tmp_path.iterdir())) > 40
    check = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821"]
    result = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_source_is_in_the_repository_once_that_is_named():
    url = "https://github.com/OWNER/NAME"
    reference = Reference(ROOT, url)
    address = reference.source_address(tscbook.paa, "book/papers")
    path, first = re.fullmatch(rf"{url}/blob/HEAD/(.*)#L(\d+)-L\d+", address).groups()
    lines = (ROOT / path).read_text("utf-8").splitlines()
    assert lines[int(first) - 1].startswith("def paa(")
    assert list(reference.source_pages(None)) == []


def test_each_name_in_the_notes_on_the_papers_is_a_link_to_that_name():
    text = " ".join(PACKAGE_CELLS)
    links = re.findall(r"\[`(\w+)[^`]*`\]\(#(tscbook\.[\w.]+)\)", text)
    assert len(links) == text.count("`") / 2 > 30
    for word, path in links:
        owner, _, last = path.rpartition(".")
        owner = pkgutil.resolve_name(owner)
        assert last == word
        assert hasattr(owner, last) or last in arguments(owner)


@pytest.fixture(scope="module")
def site(build_book, tmp_path_factory):
    if built := os.getenv("BUILT_SITE"):
        return Path(built)
    output = tmp_path_factory.mktemp("site")
    result = build_book(ROOT, output)
    assert result.returncode == 0, result.stderr
    return output / "_build" / "html"


@cache
def read(path):
    html = path.read_text("utf-8")
    return BeautifulSoup(re.search("(?s)<article.*</article>", html)[0], "html.parser")


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]*)"', path.read_text("utf-8")))


@pytest.mark.site
def test_every_link_in_the_built_reference_arrives(site):
    pages = [site / f"book/api/{path}.html" for path in sorted(REFERENCE.paths)]
    broken = []
    for page in [site / "book/api.html", site / "book/papers.html", *pages]:
        for link in read(page).select("a[href]"):
            address = urlsplit(link["href"])
            target = (page.parent / address.path).resolve() if address.path else page
            if not address.scheme and address.fragment not in {"", *anchors(target)}:
                broken.append((page.name, link["href"]))
    assert broken == []
    assert REFERENCE.paths - anchors(site / "book/api.html") == set()  # old addresses
    cells = read(site / "book/papers.html").select("td:nth-child(3) code")
    assert len(cells) > 30
    assert [code.text for code in cells if not code.find_parent("a")] == []


@pytest.mark.site
def test_built_page_has_real_names_inherited_methods_and_its_links(site):
    path = site / "book/api/tscbook.FCNClassifier.html"
    page = read(path)
    terms = {term.text for term in page.select("#attributes dt > code")}
    assert {"classes_", "history_", "size_"} <= terms
    assert page.find(id="tscbook.FCNClassifier.predict_proba")
    _, chapter, source, *_ = (link["href"] for link in page.select(".api-links a"))
    assert "/07-" in chapter
    assert "tscbook/models/baselines." in source
    assert "tscbook.paa.html" not in path.read_text("utf-8")  # as a sidebar's would be
