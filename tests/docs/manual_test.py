"""Keeps the README and the manual in step with each other and with the source."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from headers import INCLUDE, declared_in, reached_from

ROOT = INCLUDE.parent
DOCS = ROOT / "docs"
README = ROOT / "README.md"
PAGES = [README, ROOT / "bench/README.md", *sorted(DOCS.glob("*.md"))]
CODE = re.compile(r"`([^`]+)`")


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page: Path) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", CODE.sub("", prose(page)))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def table_rows(page: Path) -> Iterator[tuple[list[str], list[str]]]:
    """The cells of each row's heading, and its own."""
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), flags=re.MULTILINE):
        heading, _, *rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines())
        yield from ((heading, row) for row in rows)


class Links(unittest.TestCase):
    def test_every_link_and_anchor_resolves(self) -> None:
        local = [(page, link) for page in PAGES for link in links(page) if "://" not in link]
        self.assertTrue(local)
        for page, link in local:
            with self.subTest(page=page.name, link=link):
                path, _, anchor = link.partition("#")
                target = (page.parent / path).resolve() if path else page
                self.assertTrue(target.exists() and target.is_relative_to(ROOT))
                if anchor:
                    self.assertIn(anchor, anchors(target))


class Names(unittest.TestCase):
    maxDiff = None

    def test_the_support_page_lists_every_public_function(self) -> None:
        headers = reached_from("ingot/ingot.hpp") | reached_from("ingot/npz.hpp")
        declared = [name for header in headers for name in declared_in(header)]
        listed = set()
        for heading, row in table_rows(DOCS / "support.md"):
            if heading[-1] == "GPU":
                scope, names = heading[0], row[0]
            elif heading[0] == "Namespace":
                scope, names = row
            else:
                continue
            listed |= {scope.strip("`").removeprefix("ig::") + name for name in CODE.findall(names)}
        missing = {name.qualified for name in declared if name.is_free_function} - listed
        self.assertEqual(sorted(missing), [], "public functions that docs/support.md lacks")
        self.assertEqual(
            sorted(listed - {name.qualified for name in declared}), [], "names that do not exist"
        )

    def test_the_migration_guide_names_what_exists(self) -> None:
        known = {name.qualified for header in INCLUDE.rglob("*.hpp") for name in declared_in(header)}
        members = {name.rpartition("::")[2] for name in known if "::" in name}
        calls = [
            call
            for heading, row in table_rows(DOCS / "migration.md")
            for call in CODE.findall(re.sub(r'"[^"]*"', "", row[heading.index("Ingot")]))
        ]
        self.assertTrue(calls)
        for call in calls:
            with self.subTest(call=call):
                for dot, name in re.findall(r"(\.?)\b([A-Za-z_][\w:]+)", call):  # one letter is a variable
                    self.assertTrue(name in (members if dot else known) or name in {"auto", "true"}, name)


class Pages(unittest.TestCase):
    def test_the_readme_lists_every_page(self) -> None:
        linked = {ROOT / link.partition("#")[0] for link in links(README)}
        self.assertEqual(set(DOCS.glob("*.md")) - linked, set())

    def test_each_area_has_an_example_that_runs(self) -> None:
        areas = [row[-1] for heading, row in table_rows(README) if heading[0] == "Area"]
        pages = [ROOT / link for cell in areas for link in re.findall(r"\]\((.+?)\)", cell)]
        self.assertTrue(pages)
        for page in pages:
            with self.subTest(page=page.name):
                self.assertTrue(re.search(r"```cpp (example|ranks)\n", page.read_text()))

    def test_the_environment_variables_are_those_that_the_source_reads(self) -> None:
        sources = [path for folder in ("include", "src", "cli") for path in (ROOT / folder).rglob("*.[ch]*")]
        reader = re.compile(r'(?:environment_\w+|getenv)\("(\w+)"')
        read = {name for path in sources for name in reader.findall(path.read_text())}
        rows = [row for heading, row in table_rows(DOCS / "limits.md") if heading[0] == "Variable"]
        self.assertEqual({name for row in rows for name in CODE.findall(row[0])}, read)


if __name__ == "__main__":
    unittest.main()
