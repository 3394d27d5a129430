"""python3 -m bench.test_driver: verdicts, failing contenders, and agreement of the tables."""

import os
import re
import subprocess
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from bench import report
from bench.contenders import ROOT, Figure, Process
from bench.peers.__main__ import all_cases
from bench.peers.libraries import LIBRARIES
from bench.rows import Row, place
from bench.sweep import ranking
from bench.sweep import run as sweep
from bench.sweep.catalogue import ENTRIES, LEFT_OUT
from bench.targets import EXTRAS, TARGETS, select

H100 = "NVIDIA H100 80GB HBM3"

CRASHING_PROGRAM = """#!/bin/sh
for name; do
  [ "$name" = crash ] && echo "last words" >&2 && exit 3
  echo "chatter from a library"
  echo '{"case": "'"$name"'", "value": 2.0}'
done
"""


def row_of(name: str, values: dict[str, float], gpu: str | None = H100) -> Row:
    row = place(select([name])[0], gpu, None, with_peers=True)
    for contender, value in values.items():
        row.record(contender, Figure(value))
    return row


class Verdicts(unittest.TestCase):
    def test_limit(self) -> None:
        self.assertEqual(row_of("F1", {"Ingot": 0.71e-3}).verdict(), "met")
        self.assertEqual(row_of("F1", {"Ingot": 0.73e-3}).verdict(), "missed")

    def test_every_margin_counts(self) -> None:
        def verdict(peers: dict[str, float]) -> str:
            return row_of("C1", {"Ingot": 1, **peers}).verdict()

        self.assertEqual(verdict({"NumPy": 3, "Eigen": 1, "plain loop": 5}), "met")
        self.assertEqual(verdict({"NumPy": 2.9, "Eigen": 1, "plain loop": 5}), "missed")
        self.assertEqual(verdict({"NumPy": 3, "plain loop": 5}), "peer absent")

    def test_limits_and_recorded_figures_hold_on_their_own_card(self) -> None:
        values = {"Ingot": 4e-6, "JAX": 35e-6}
        self.assertEqual(row_of("F2", values).best_peer(), ("MatX (recorded)", 8.9e-6))
        elsewhere = row_of("F2", values, gpu="NVIDIA H200")
        self.assertEqual((elsewhere.best_peer(), elsewhere.verdict()), (("JAX", 35e-6), "for H100"))
        absent = row_of("F2", {}, gpu=None)
        self.assertEqual((absent.processes(), absent.best_peer(), absent.verdict()), ([], None, "no GPU"))

    def test_the_median_round_stands_unless_one_failed(self) -> None:
        row = row_of("D.ranks.cg", {"direct calls": 2})
        for seconds in (9, 1, 2):
            row.record("Ingot on ranks", Figure(seconds))
        self.assertEqual((row.ratio(), row.verdict()), (1, "met"))
        row.record("Ingot on ranks", Figure(error="wrong"))
        row.record("Ingot on ranks", Figure(1))
        self.assertEqual(row.verdict(), "failed")

    def test_other_work_does_not_score(self) -> None:
        row = row_of("F5", {})
        row.record("Ingot", Figure(2.0, "float32()"))
        row.record("JAX", Figure(1.0, "float16()"))
        row.record("CuPy", Figure(3.0, "float32()"))
        self.assertEqual(row.ratio(), 1.5)
        self.assertIn("JAX on F5: computed float16()", report.as_text([row]))


class Contenders(unittest.TestCase):
    def test_a_crash_costs_one_case(self) -> None:
        with tempfile.TemporaryDirectory() as build:
            program = Path(build, "bin", "ingot_bench")
            program.parent.mkdir()
            program.write_text(CRASHING_PROGRAM)
            program.chmod(0o700)
            figures = Process("Ingot", "cpu").run(Path(build), ["about", "crash", "after"])
            absent = Process("Eigen", "cpu").run(Path(build), ["about"])
        self.assertEqual([figure.value for figure in figures.values()], [2.0, None, 2.0])
        self.assertEqual(figures["crash"].error, "ended with status 3. last words")
        self.assertEqual(absent["about"].missing, "ingot_bench_eigen is not built")


class Tables(unittest.TestCase):
    def test_selection(self) -> None:
        self.assertEqual([target.id for target in select(["f7", "C2"])], ["F7.cold", "F7.disk", "C2"])
        self.assertEqual({target.id[0] for target in select(["F"])}, {"F"})
        self.assertRaisesRegex(ValueError, "'F99'", select, ["F1", "F99"])

    def test_the_python_peers_have_their_cases(self) -> None:
        wanted = {
            target.case
            for target in TARGETS + EXTRAS
            if LIBRARIES.keys() & {*target.peers, *(target.cpu_peers or ())}
        }
        self.assertEqual(all_cases().keys() - {"about"}, wanted)

    @unittest.skipUnless("INGOT_BENCH_PROGRAM" in os.environ, "INGOT_BENCH_PROGRAM is not set")
    def test_ingot_has_its_cases(self) -> None:
        listed = subprocess.check_output([os.environ["INGOT_BENCH_PROGRAM"]], text=True).split()
        wanted = {target.case for target in TARGETS + EXTRAS if target.subject == "Ingot"}
        families = ("products.", "shapes.trisolve.", "fourier.", "C3.fourier.", "spread.")
        self.assertEqual(set(listed), {case for case in wanted if not case.startswith(families)})


class Sweep(unittest.TestCase):
    def row(self, name: str, size: str = "large", **figures: Figure) -> sweep.Row:
        row = sweep.Row(ENTRIES[name], sweep.Variant(size, "float64", strided=False))
        for contender, figure in figures.items():
            row.record(contender, figure)
        return row

    def test_every_public_function_is_timed_or_accounted_for(self) -> None:
        listed, namespace = set(), ""
        table = (ROOT / "docs" / "support.md").read_text().partition("## Functions with no row")[0]
        for first_cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE):
            names = re.findall(r"`(.*?)`", first_cell)
            if names[0].startswith("ig::"):
                namespace = names[0].removeprefix("ig::")
            else:
                listed |= {namespace + name for name in names}
        timed = {name.partition(" ")[0] for name in ENTRIES} - {"sparse::matrix"}
        self.assertEqual(sorted([*timed, *" ".join(LEFT_OUT.values()).split()]), sorted(listed))

    def test_another_answer_does_not_score(self) -> None:
        own, other_sum, other_shape = (
            Figure(2, "(3,)", 0, "7"),
            Figure(1, "(3,)", 0, "8"),
            Figure(1, "()", 0, "7"),
        )
        row = self.row(
            "sort", Ingot=own, CuPy=other_sum, JAX=other_shape, PyTorch=Figure(3, "(3,)", 0, "7.001")
        )
        self.assertEqual([(score.peer, score.ratio) for score in ranking.scores([row])], [("PyTorch", 1.5)])

    def test_a_peer_near_the_limit_is_scored_against_it(self) -> None:
        def timed(name: str, size: str, own: float, peer: float) -> sweep.Row:
            return self.row(name, size, Ingot=Figure(own, "", 300, "1"), CuPy=Figure(peer, "", 0, "1"))

        rows = [timed("copy_to", "large", 2, 2), timed("add", "large", 4, 3.5), timed("add", "small", 4, 3.5)]
        rows.append(timed("sort", "large", 4, 40))
        self.assertEqual([score.ratio for score in ranking.scores(rows)], [0.75, 0.875, 1, 10])
        chart = ElementTree.fromstring(ranking.as_chart(rows, "a < b"))
        self.assertEqual(len(chart.findall("{*}polyline")), 2)

    @unittest.skipUnless(
        "INGOT_BENCH_PROGRAM" in os.environ and find_spec("scipy"), "it needs Ingot and SciPy"
    )
    def test_ingot_and_numpy_give_the_same_answers(self) -> None:
        build = Path(os.environ["INGOT_BENCH_PROGRAM"]).parent.parent
        *_, rows = sweep.sweep(list(ENTRIES.values()), ("NumPy",), "cpu", build, 1, sizes=("small",))
        for row in rows:
            self.assertIsNotNone(row.figures["Ingot"].value, row)
            self.assertNotIn("its answer", row.figures["NumPy"].error, row)


if __name__ == "__main__":
    unittest.main()
