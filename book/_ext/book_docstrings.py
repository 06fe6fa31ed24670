"""Read the package's docstrings, so that each parameter has its own description.

A description is written once. Elsewhere, "As for `Name`." stands for it.
"""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from typing import Any

HEADING = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
ENTRY = re.compile(r"^(\S.*)\n?((?: .*\n?)*)", re.MULTILINE)
AS_FOR = re.compile(r"As for `([\w.]+)`\.")
MAIN_METHODS = ["fit", "predict", "predict_proba", "score", "transform"]

#: A chapter shows these whole, where a list of parameters would bury the code.
KEPT_SHORT = {
    "PrimaryCapsules": """\
channels : int
    The feature maps that come in.
kinds : int
    The capsules at each site.
dimension : int
    The numbers in each capsule.
""",
    "CapsLSTM": """\
dimension
    As for `PrimaryCapsules`.
""",
    "margin_loss": """\
lengths : Tensor of shape (case, class)
    The lengths of the class capsules.
targets
    As for `triplet_loss`.
""",
}


@dataclass(frozen=True)
class Entry:
    kind: str = ""
    text: str = ""


def sections(item: Any) -> dict[str, str]:
    """The parts of an object's own docstring. The opening prose is under ``""``."""
    prose, *rest = HEADING.split(inspect.cleandoc(item.__doc__ or "") + "\n")
    found = {"": prose, **dict(zip(rest[::2], rest[1::2], strict=True))}
    if getattr(item, "__name__", "") in KEPT_SHORT:
        found["Parameters"] = KEPT_SHORT[item.__name__]
    return {heading: text.strip() for heading, text in found.items()}


def summary(item: Any) -> str:
    return " ".join(sections(item)[""].split("\n\n")[0].split())


def entries(section: str) -> dict[str, Entry]:
    """Each name's entry. Names that share one sentence have none of their own."""
    found = {}
    for header, body in ENTRY.findall(section):
        names, _, kind = header.partition(" : ")
        text = " ".join(body.split())
        shared = ", " in names and not AS_FOR.fullmatch(text)
        for name in names.split(", "):
            found[name.lstrip("*")] = Entry(kind, "" if shared else text)
    return found


def lineage(item: Any) -> list[Any]:
    """An object, and then the package's classes that it inherits from."""
    bases = getattr(item, "__mro__", [item])
    return [base for base in bases if base.__module__.startswith("tscbook")]


def documented(item: Any, heading: str) -> dict[str, Entry]:
    """The entries under one heading, with those that a class inherits."""
    found: dict[str, Entry] = {}
    for base in lineage(item):
        for name, entry in entries(sections(base).get(heading, "")).items():
            found.setdefault(name, entry)
    return found


def members(item: Any) -> dict[str, Any]:
    """A class's public members, own or inherited, but not other libraries'."""
    found: dict[str, Any] = {}
    for base in reversed(lineage(item)) if inspect.isclass(item) else []:
        found |= {name: each for name, each in vars(base).items() if name[0] != "_"}
    return found


def methods(item: Any) -> dict[str, Any]:
    """The methods that a user calls. A recipe's are for the training loop."""
    if item.__name__.endswith("Recipe"):
        return {}
    found = {
        name: member
        for name, member in members(item).items()
        if inspect.isfunction(member) and name not in ("forward", "make_images")
    }
    first = [name for name in MAIN_METHODS if name in found]
    return {name: found[name] for name in [*first, *sorted(found)]}


def arguments(item: Any) -> dict[str, inspect.Parameter]:
    found = inspect.signature(item).parameters
    return {name: each for name, each in found.items() if name != "self"}


def returned(member: property | cached_property[Any]) -> str:
    """A property's type, without the names of modules."""
    getter = member.fget if isinstance(member, property) else member.func
    kind = inspect.formatannotation(getter.__annotations__["return"])
    return re.sub(r"\w+\.", "", kind).replace(" | ", " or ").replace("Any", "")


class Descriptions:
    """Follows each "As for" among some objects, their bases and their methods."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self.known = {b.__name__: b for item in items.values() for b in lineage(item)}

    def find(self, item: Any, name: str) -> Entry:
        found = documented(item, "Attributes") | documented(item, "Parameters")
        entry = found.get(name, Entry())
        if not (pointer := AS_FOR.match(entry.text)):
            return entry
        owner, _, method = pointer[1].partition(".")
        other = getattr(self.known[owner], method) if method else self.known[owner]
        if not (first := self.find(other, name)).text:
            raise LookupError(f"{pointer[1]} does not describe {name}")
        return Entry(entry.kind or first.kind, first.text + entry.text[pointer.end() :])

    def parameters(self, item: Any) -> dict[str, Entry]:
        """In the signature's order. An abstract class has only its docstring's."""
        names = arguments(item) or documented(item, "Parameters")
        return {name: self.find(item, name) for name in names}

    def attributes(self, item: Any) -> dict[str, Entry]:
        """What a fit leaves, and any properties. A record's fields are parameters."""
        names = [] if is_dataclass(item) else documented(item, "Attributes")
        return {name: self.find(item, name) for name in names} | {
            name: Entry(returned(member), " ".join(sections(member)[""].split()))
            for name, member in members(item).items()
            if isinstance(member, property | cached_property)
        }
