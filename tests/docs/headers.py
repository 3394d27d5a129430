"""The public names that the headers declare. It relies on clang-format's layout: a member is indented by two
spaces, and anything in a namespace by none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
COMMENT = re.compile(r" *//.*")
TYPE = re.compile(r"(?:class|struct|enum class|enum) (?:INGOT_API |\[\[\w+\]\] )*(\w+)[^;{]*\{")
FUNCTION = re.compile(r"[\w:>&*] (\w+)\(")
FIELD = re.compile(r"(\w+)(?:\{.*\}| = .*|\[\])?;$")


@dataclass(frozen=True)
class Name:
    """Below `ingot::`, such as `linalg::solve` or `random::generator::normal`."""

    qualified: str
    is_free_function: bool = False


def reached_from(header: str) -> set[Path]:
    """That header, and those of Ingot's that it includes."""
    found: set[Path] = set()
    waiting = [INCLUDE / header]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [INCLUDE / name for name in re.findall(r'#include "(.+)"', path.read_text())]
    return found


def declared_in(header: Path) -> Iterator[Name]:
    namespaces: list[str] = []
    owner, is_enum, is_public = "", False, True
    for previous, commented in pairwise(header.read_text().splitlines()):
        line = COMMENT.sub("", commented)
        if opened := re.match(r"namespace ([\w:]+) \{", line):
            namespaces.append(opened[1])
        elif line == "}" and not previous.startswith(" "):  # a function's last statement is indented
            namespaces.pop()
        scope = "".join(f"{part}::" for part in namespaces).removeprefix("ingot::")
        if "detail::" in scope or not namespaces:
            continue

        if kind := TYPE.match(line):
            owner, is_enum, is_public = f"{scope}{kind[1]}::", line.startswith("enum"), line[0] != "c"
            yield Name(scope + kind[1])
            if line.endswith("};"):
                yield from (Name(owner + word) for word in re.findall(r"\w+", line[kind.end() :]))
                owner = ""
        elif line.startswith("}"):
            owner = ""
        elif owner and re.match(r" \w+:", line):
            is_public = line == " public:"
        elif owner and is_public and re.match(r"  \w", line):
            if (
                member := re.search(r"(\w+)", line)
                if is_enum
                else FUNCTION.search(line) or FIELD.search(line)
            ):
                yield Name(owner + member[1])
        elif constant := re.match(r"(?:using|concept|inline constexpr \S+) (\w+)[ ={\[]", line):
            yield Name(scope + constant[1])
        elif re.match(r"\w", line) and (function := FUNCTION.search(line)) and function[1] != "requires":
            yield Name(scope + function[1], is_free_function=True)
