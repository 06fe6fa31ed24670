"""Make the API reference: a page for each name that ``book/api.md`` lists.

The pages are written into ``book/api/``, which git ignores. They are in no table of
contents, so the sidebar keeps one entry for them all. A link such as
``[text](#tscbook.paa)`` leads to that name's page, or to its source if it has none.
"""

import inspect
import pkgutil
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from book_docstrings import (
    Descriptions,
    Entry,
    arguments,
    documented,
    entries,
    methods,
    sections,
    summary,
)
from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.osutil import relative_uri

INDEX = "book/api"
#: Each line of such a block is a name, and then the chapter that teaches it, if any.
LISTING = re.compile(r"^```\{api\}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
MENTION = re.compile(r"(?<!`)`([\w.]+)`(?![`_])")
FROM_SCIKIT_LEARN = ["fit_transform", "get_params", "set_params"]
#: A quoted word is a value to type, so it is set as code and its quotes stay straight.
STRING = re.compile(r'``(.+?)``|("[\w:-]+")')
USED = re.compile(r'(?<=@)\w+|(?<![\w."])\w+(?=[.(])')
LIBRARIES = {
    "Path": "from pathlib import Path",
    "plt": "import matplotlib.pyplot as plt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "torch": "import torch",
}


@dataclass(frozen=True)
class Name:
    path: str
    topic: str
    chapter: int | None

    @property
    def item(self) -> Any:
        return pkgutil.resolve_name(self.path)


def listed_names(root: Path) -> dict[str, Name]:
    """The names in ``book/api.md``, each under its last part."""
    index = root / f"{INDEX}.md"
    text = index.read_text(encoding="utf-8") if index.exists() else ""
    found = {}
    for part in text.split("\n## ")[1:]:
        for line in "".join(LISTING.findall(part)).splitlines():
            path, *chapter = line.split()
            number = int(chapter[0]) if chapter else None
            name = Name(f"tscbook.{path}", part.partition("\n")[0], number)
            found[path.rpartition(".")[2]] = name
    return found


def notebook(root: Path, chapter: int) -> Path:
    return next(root.glob(f"notebooks/{chapter:02}-*.ipynb"))


def shown(value: Any) -> str:
    """A default as a reader would type it."""
    if isinstance(value, float):
        return repr(float(f"{value:.4g}"))
    if inspect.isclass(value):
        return value.__name__
    text = " ".join(repr(value).split())
    return text.replace("'", '"').replace("<factory>", "{}")


def signature(item: Any) -> str:
    parts = []
    for name, each in arguments(item).items():
        if each.kind is each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = "" if each.default is each.empty else f"={shown(each.default)}"
        parts.append("*" * (each.kind is each.VAR_POSITIONAL) + name + default)
    return f"({', '.join(parts)})"


def recipe_values(item: Any) -> dict[str, dict[str, str]]:
    """For each setting of a classifier's recipes, its value under each recipe."""
    recipes = getattr(item, "recipes", {})
    settings = fields(recipes["default"]) if recipes else ()
    return {
        each.name: {n: shown(getattr(r, each.name)) for n, r in recipes.items()}
        for each in settings
    }


def in_words(values: Mapping[str, str]) -> str:
    recipes: dict[str, list[str]] = {}
    for recipe, value in values.items():
        recipes.setdefault(value, []).append(recipe)
    if len(recipes) == 1:
        return f"None means ``{next(iter(recipes))}`` in every recipe."
    parts = [f"``{value}`` ({', '.join(names)})" for value, names in recipes.items()]
    return f"None means {', '.join(parts[:-1])} or {parts[-1]}."


def indented(*blocks: str) -> str:
    return textwrap.indent("\n\n".join(filter(None, blocks)), "   ")


def table(css_class: str, rows: list[list[str]], header_rows: int = 0) -> str:
    cells = ("* " + "\n  ".join(f"- {cell}" for cell in row) for row in rows)
    options = f":class: {css_class}\n:header-rows: {header_rows}"
    return ".. list-table::\n" + indented(options, "\n".join(cells))


@cache
def source_lines(item: Any) -> tuple[int, int]:
    lines, first = inspect.getsourcelines(item)
    return first, first + len(lines) - 1


class Reference:
    """The listed names, and the modules whose source some page links to."""

    def __init__(self, root: Path, repository: str) -> None:
        self.root, self.repository = root, repository
        self.names = listed_names(root)
        self.paths = {name.path for name in self.names.values()}
        self.described = Descriptions({k: v.item for k, v in self.names.items()})
        self.modules: set[str] = set()

    def source_address(self, item: Any, page: str) -> str:
        first, last = source_lines(item)
        path = item.__module__.replace(".", "/")
        if self.repository:
            return f"{self.repository}/blob/HEAD/{path}.py#L{first}-L{last}"
        self.modules.add(item.__module__)
        return relative_uri(f"{page}.html", f"source/{path}.html") + f"#L-{first}"

    def linked(self, text: str, name: Name) -> str:
        """Make links of the names and methods that a docstring puts in backticks."""

        def link(mention: re.Match[str]) -> str:
            word = mention[1]
            owner, dot, member = word.partition(".")
            if word in methods(name.item):
                return f":py:obj:`{word} <{name.path}.{word}>`"
            if owner in self.names:
                return f":py:obj:`{word} <{self.names[owner].path}{dot}{member}>`"
            return f"``{word}``"

        return MENTION.sub(link, text)

    def kind(self, text: str) -> str:
        """A type, with the package's classes in backticks, ready to be linked."""
        text = re.sub('[_"]', r"\\\g<0>", text)  # or quotes would be curled
        return re.sub(
            r"\b[A-Z]\w+", lambda m: f"`{m[0]}`" if m[0] in self.names else m[0], text
        )

    def definition(self, term: str, entry: Entry, *more: str) -> str:
        kind = f" : {self.kind(entry.kind)}" if entry.kind else ""
        text = STRING.sub(r"``\1\2``", entry.text)
        body = indented(text, *more) or indented("..")
        return f".. rst-class:: api-entry\n\n{term}{kind}\n{body}"

    def parameters(self, item: Any, label: str = "") -> Iterator[str]:
        given, values = arguments(item), recipe_values(item)
        for name, entry in self.described.parameters(item).items():
            if not entry.text:  # the X of `predict` and its like
                continue
            kind, note = [re.sub("(, )?optional$", "", entry.kind)], ""
            if name in given and given[name].default is not given[name].empty:
                kind.append(f"default {shown(given[name].default)}")
            if name in values and name != "members":  # `recipe` names those in words
                note = f".. rst-class:: api-recipes\n\n{in_words(values[name])}"
            if label:
                yield f".. _{label}.{name}:"
            entry = Entry(", ".join(filter(None, kind)), entry.text)
            yield self.definition(f"``{name}``", entry, note)

    def outcomes(self, item: Any, heading: str) -> Iterator[str]:
        """What is returned or raised. A line there is a type, or a name and a type."""
        for line in re.split(r"\n(?=\S)", sections(item).get(heading, "")):
            header, _, text = line.partition("\n")
            if " : " in header:
                ((name, entry),) = entries(line).items()
                yield self.definition(f"``{name}``", entry)
            elif header:
                yield self.definition(
                    self.kind(header), Entry("", " ".join(text.split()))
                )

    def other_settings(self, item: Any) -> Iterator[str]:
        values = recipe_values(item)
        rest = {k: v for k, v in values.items() if k not in arguments(item)}
        if rest:
            kind = self.names[type(item.recipes["default"]).__name__]
            yield (
                f"These are not options, but fields of `{kind.item.__name__}`. To "
                f"change one, copy a recipe from ``{item.__name__}.recipes`` with "
                "``dataclasses.replace``, and pass the copy as ``recipe``."
            )
            rows = [
                [f":ref:`{k} <{kind.path}.{k}>`", *(f"``{v}``" for v in each.values())]
                for k, each in rest.items()
            ]
            yield table("api-settings", [["Setting", *item.recipes], *rows], 1)

    def example(self, item: Any) -> Iterator[str]:
        """With the imports that a doctest gets from its module, so that it runs."""
        text = sections(item).get("Examples", "")
        text = re.sub(r"(?m)^>>> from tscbook import .*\n", "", text)
        used = USED.findall(" ".join(re.findall(r"(?m)^[>.]{3} .*", text)))
        imports = LIBRARIES | {
            word: f"from {name.path.rpartition('.')[0]} import {word}"
            for word, name in sorted(self.names.items())
        }
        if text:
            yield "".join(f">>> {v}\n" for k, v in imports.items() if k in used) + text

    def methods(self, name: Name, page: str) -> Iterator[str]:
        item = name.item
        if borrowed := [f"``{m}``" for m in FROM_SCIKIT_LEARN if hasattr(item, m)]:
            yield (
                "Every ``X`` below takes the same forms as in `fit`. From scikit-learn "
                f"come {', '.join(borrowed[:-1])} and {borrowed[-1]}."
            )
        for word, method in methods(item).items():
            source = f"`Source <{self.source_address(method, page)}>`__"
            returns = list(self.outcomes(method, "Returns"))
            yield f".. py:method:: {item.__name__}.{word}{signature(method)}"
            yield indented(
                f".. rst-class:: api-source\n\n{source}",
                sections(method)[""],
                *self.parameters(method),
                *([".. rubric:: Returns", *returns] if returns else []),
            )

    def page(self, name: Name) -> str:
        item, page = name.item, f"{INDEX}/{name.path}"
        module, _, title = name.path.rpartition(".")
        topic = f"../api.html#{nodes.make_id(name.topic)}"
        links = [f"`API reference: {name.topic} <{topic}>`__"]
        if name.chapter:
            chapter = notebook(self.root, name.chapter).stem
            links.append(f":doc:`Chapter {name.chapter} </notebooks/{chapter}>`")
        links.append(f"`Source <{self.source_address(item, page)}>`__")
        directive = "class" if inspect.isclass(item) else "function"
        is_record = is_dataclass(item) and not documented(item, "Parameters")
        attributes = self.described.attributes(item).items()
        parts = {
            "Fields" if is_record else "Parameters": self.parameters(item, name.path),
            "Returns": self.outcomes(item, "Returns"),
            "Raises": self.outcomes(item, "Raises"),
            "The rest of each recipe": self.other_settings(item),
            "Attributes": (self.definition(f"``{k}``", v) for k, v in attributes),
            "Example": self.example(item),
            "Methods": self.methods(name, page),
        }
        filled = {k: content for k, v in parts.items() if (content := list(v))}
        links += [f"`{k}`_" for k in ("Attributes", "Methods") if k in filled]
        blocks = [
            ":orphan:",
            f".. py:currentmodule:: {module}",
            f".. rst-class:: api-page\n\n{title}\n{'=' * len(title)}",
            f".. rst-class:: api-links\n\n{' '.join(links)}",
            f".. py:{directive}:: {title}{signature(item)}",
            sections(item)[""],
        ]
        for heading, content in filled.items():
            blocks += [f"{heading}\n{'-' * len(heading)}", *content]
        return self.linked("\n\n".join(blocks), name) + "\n"

    def write_pages(self) -> None:
        folder = self.root / INDEX
        pages = {folder / f"{n.path}.rst": self.page(n) for n in self.names.values()}
        for stale in set(folder.glob("*.rst")) - set(pages):
            stale.unlink()
        for path, text in pages.items():
            folder.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def summary_table(self, listing: re.Match[str]) -> str:
        rows = []
        for line in listing[1].splitlines():
            name = self.names[line.split()[0].rpartition(".")[2]]
            link = f":py:obj:`~{name.path}`"
            rows.append([link, self.linked(summary(name.item), name)])
        return f"```{{eval-rst}}\n{table('api-summary stacks', rows)}\n```"

    def fill_index(self, app: Sphinx, page: str, source: list[str]) -> None:
        if page == INDEX:
            source[0] = LISTING.sub(self.summary_table, source[0])

    def link_names(self, app: Sphinx, doctree: nodes.document) -> None:
        page = app.env.docname
        for link in list(doctree.findall(pending_xref)):
            path = link["reftarget"]
            has_page = {path, path.rpartition(".")[0]} & self.paths
            if link["reftype"] == "myst" and path[:8] == "tscbook." and not has_page:
                address = self.source_address(pkgutil.resolve_name(path), page)
                link.replace_self(
                    nodes.reference("", "", *link.children, refuri=address)
                )
        if page == INDEX:  # so that an address such as api.html#tscbook.paa still works
            for row in doctree.findall(nodes.row):
                row[0][0]["ids"].append(next(row.findall(pending_xref))["reftarget"])

    def source_pages(self, app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
        for module in sorted(self.modules):
            path = module.replace(".", "/")
            text = inspect.getsource(sys.modules[module])
            code = highlight(text, PythonLexer(), HtmlFormatter(linespans="L"))
            body = f'<section class="api-code"><h1>{path}.py</h1>{code}</section>'
            yield f"source/{path}", {"title": f"{path}.py", "body": body}, "page.html"


def configure(app: Sphinx, config: Config) -> None:
    config.include_patterns = [*config.include_patterns, f"{INDEX}/*.rst"]


def start(app: Sphinx) -> None:
    reference = Reference(Path(app.srcdir), app.config.book_repository)
    reference.write_pages()
    app.connect("source-read", reference.fill_index)
    app.connect("doctree-read", reference.link_names)
    app.connect("html-collect-pages", reference.source_pages)


def setup(app: Sphinx) -> None:
    app.add_css_file("api.css", priority=900)
    app.connect("config-inited", configure)
    app.connect("builder-inited", start)
