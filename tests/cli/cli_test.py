"""Runs the weft program as a user would, and compares its results with NumPy's."""

import itertools
import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

PROGRAM = os.environ["WEFT_PROGRAM"]
TYPES = ["?", "i1", "i2", ">i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", ">f8", "c8", "c16"]
SHAPES_AND_AXES = [
    ((3, 4, 5), None),
    ((3, 4, 5), (0, 2)),
    ((3, 4, 5), (2, -3)),
    ((3, 4, 5), (1,)),
    ((6, 7), (-1,)),
    ((6, 7), (0,)),
    ((1, 9, 1), (0,)),
    ((11,), (0,)),
    ((), None),
    ((2, 1, 2, 1, 3, 2, 1, 2), (0, 4, 7)),
    ((4, 0, 3), (2,)),
]


def inexact(a: Array) -> Array:
    return a if a.dtype.kind in "fc" else a.astype(np.float64)


# Each reduces the last axis.
REDUCTIONS: dict[str, Callable[[Array], Any]] = {
    "sum": lambda a: a.sum(-1),
    "prod": lambda a: a.prod(-1),
    "min": lambda a: a.min(-1),
    "max": lambda a: a.max(-1),
    "argmin": lambda a: a.argmin(-1),
    "argmax": lambda a: a.argmax(-1),
    "mean": lambda a: a.mean(-1),
    "var": lambda a: a.var(-1),
    "stddev": lambda a: a.std(-1),
    "l2_norm": lambda a: np.linalg.norm(a, axis=-1),
    "logsumexp": lambda a: np.log(np.exp(inexact(a)).sum(-1)),
    "any_of": lambda a: a.any(-1),
    "all_of": lambda a: a.all(-1),
    "count_nonzero": lambda a: np.count_nonzero(a, axis=-1),
}


class Case(NamedTuple):
    op: str
    values: Array
    axes: tuple[int, ...] | None
    keepdims: bool

    def options(self) -> list[str]:
        axes = [] if self.axes is None else ["--axes", ",".join(map(str, self.axes))]
        return axes + ["--keepdims"] * self.keepdims

    def expected(self) -> Array:
        """Merges the reduced axes in row-major order, since NumPy's argmax takes only one."""
        a = self.values
        reduced = list(range(a.ndim)) if self.axes is None else sorted(axis % a.ndim for axis in self.axes)
        kept = [axis for axis in range(a.ndim) if axis not in reduced]
        merged = [a.shape[axis] for axis in kept] + [int(np.prod([a.shape[axis] for axis in reduced]))]
        result = np.asarray(REDUCTIONS[self.op](a.transpose(kept + reduced).reshape(merged)))
        result = result.astype(result.dtype.newbyteorder("="))
        return np.expand_dims(result, reduced) if self.keepdims else result


def random_values(rng: np.random.Generator, code: str, shape: tuple[int, ...]) -> Array:
    """Few distinct values, for ties and zeros, and small enough that no product overflows a float16."""
    dtype = np.dtype(code)
    whole = rng.integers(0 if dtype.kind in "bu" else -3, 4, (2, *shape))
    values = {"f": whole[0] / 3, "c": whole[0] / 3 + 0.25j * whole[1]}.get(dtype.kind, whole[0])
    return np.array(values, dtype, order="F" if rng.random() < 0.5 else "C")


def random_cases() -> list[Case]:
    rng = np.random.default_rng(1)
    cases = []
    for op, code in itertools.product(REDUCTIONS, TYPES):
        if not (op == "logsumexp" and code.startswith("c")):
            shape, axes = SHAPES_AND_AXES[rng.integers(len(SHAPES_AND_AXES))]
            cases.append(Case(op, random_values(rng, code, shape), axes, rng.random() < 0.5))
    for op, (shape, axes) in itertools.product(["sum", "argmax"], SHAPES_AND_AXES):
        cases.append(Case(op, np.array(random_values(rng, "f8", shape), order="F"), axes, False))
    return cases


def weft(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)


INFO = weft("info")
needs_device = unittest.skipIf("back end" in INFO.stdout and "device:" not in INFO.stdout, INFO.stderr)


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def saved(self, values: ArrayLike, name: str = "input.npy") -> Path:
        np.save(self.folder / name, values)
        return self.folder / name

    def printed(self, op: str, values: ArrayLike, *options: str) -> str:
        run = weft("reduce", op, self.saved(values), *options)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    def assert_refused(self, cause: str, *arguments: str | Path) -> None:
        run = weft(*arguments)
        self.assertGreater(run.returncode, 0)
        self.assertEqual(run.stdout, "")
        self.assertIn(cause, run.stderr)

    def test_a_wrong_command_line_gives_status_2(self) -> None:
        for arguments in [], ["--"], ["--no-such-flag"], ["reduce", "sum"]:
            run = weft(*arguments)
            self.assertEqual((run.returncode, run.stdout), (2, ""), arguments)
            self.assertIn("--help", run.stderr)

    def test_version_and_info(self) -> None:
        self.assertRegex(weft("--version").stdout, r"^weft \d+\.\d+\.\d+\n$")
        self.assertRegex(INFO.stdout, r"back end: +\w+\nSIMD width: \d+ bits\nthreads: +[1-9]")
        has_device = "device:" in INFO.stdout
        self.assertEqual((INFO.returncode == 0, INFO.stderr == ""), (has_device, has_device))

    @needs_device
    def test_weft_device_picks_a_listed_device(self) -> None:
        listed = re.search(r"devices: +0: (.+) \((gpu|cpu)", INFO.stdout)
        assert listed is not None
        for wanted in ["0", " 0\r", listed[2].upper(), listed[1][:5].lower()]:
            with mock.patch.dict(os.environ, WEFT_DEVICE=wanted):
                self.assertIn(f"0: {listed[1]} ({listed[2]}, in use)", weft("info").stdout)
        with mock.patch.dict(os.environ, WEFT_DEVICE="99"):
            run = weft("info")
        self.assertGreater(run.returncode, 0)
        self.assertIn(f"WEFT_DEVICE: '99' is none of this build's devices (0: {listed[1]}", run.stderr)

    @needs_device
    def test_every_reduction_and_type_against_numpy(self) -> None:
        def reduce(number: int, case: Case) -> subprocess.CompletedProcess[str]:
            path = self.saved(case.values, f"{number}.npy")
            return weft("reduce", case.op, path, *case.options(), "--out", path)

        cases = random_cases()
        with ThreadPoolExecutor(4) as pool:
            runs = list(pool.map(reduce, itertools.count(), cases))
        for number, (case, run) in enumerate(zip(cases, runs, strict=True)):
            with self.subTest(case.op, dtype=case.values.dtype, shape=case.values.shape, axes=case.axes):
                self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "", ""))
                found, expected = np.load(self.folder / f"{number}.npy"), case.expected()
                self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
                if expected.dtype.kind in "fc":
                    tolerance = 16 * float(np.finfo(expected.dtype).eps)
                    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)
                else:
                    np.testing.assert_array_equal(found, expected)

    @needs_device
    def test_a_scalar_is_one_line_with_full_precision(self) -> None:
        self.assertEqual(self.printed("sum", [0.1, 0.2]), "0.30000000000000004\n")
        self.assertEqual(self.printed("max", np.array([0.1], "f4")), "0.1\n")
        self.assertEqual(self.printed("max", np.array([67163112], "f4")), "67163112.0\n")
        self.assertEqual(self.printed("sum", [2**53, 1]), "9007199254740993\n")
        self.assertEqual(self.printed("max", np.array([2**64 - 1, 0], "u8")), "18446744073709551615\n")
        self.assertEqual(self.printed("sum", np.ones(300, "i1")), "300\n")
        self.assertEqual(self.printed("sum", [1 + 2j, 0.5 - 5j]), "(1.5-3j)\n")
        self.assertEqual(self.printed("max", [True, False]), "True\n")
        self.assertEqual(self.printed("all_of", [1.0, 0.0]), "False\n")
        self.assertEqual(self.printed("max", [3, np.nan, 5]), "nan\n")

    @needs_device
    def test_an_array_is_printed_in_full(self) -> None:
        self.assertEqual(
            self.printed("sum", [[1, 2], [3, 40]], "--axes", "1", "--keepdims"), "[[ 3]\n [43]]\n"
        )
        values = np.random.default_rng(1).normal(size=(1, 2000))
        words = self.printed("max", values, "--axes=0").strip("[]\n").split()
        self.assertEqual([float(word) for word in words], list(values[0]))

    @needs_device
    def test_empty_axes(self) -> None:
        self.assertEqual(self.printed("sum", np.zeros((0, 3)), "--axes", "0"), "[0. 0. 0.]\n")
        self.assertEqual(self.printed("logsumexp", np.zeros(0)), "-inf\n")
        self.assertEqual(self.printed("mean", np.zeros(0)), "nan\n")

    @needs_device
    def test_options_may_come_first(self) -> None:
        run = weft("reduce", "--axes", "-1", "sum", self.saved([[1, 2], [3, 4]]))
        self.assertEqual(run.stdout, "[3 7]\n")

    def test_mistakes_in_the_arguments(self) -> None:
        path = self.saved(np.zeros((2, 0)))
        self.assert_refused("Usage")
        self.assert_refused("redcue", "redcue")
        self.assert_refused("FILE is required", "reduce", "sum")
        self.assert_refused("named 'std'; choose from sum, prod", "reduce", "std", path)
        self.assert_refused("max: has no value over axis 1, which is empty", "reduce", "max", path)
        self.assert_refused("--out", "reduce", "sum", path, "--out", "")
        for axes, cause in [
            ("2", "axis 2 is out of range for rank 2"),
            ("-3", "axis -3 is out of range for rank 2"),
            ("1,-1", "axes (1, -1) repeat an axis"),
            ("4294967296", "out of range"),
            ("x", "--axes"),
            ("0.5", "--axes"),
            ("", "--axes"),
            (",", "--axes"),
        ]:
            with self.subTest(axes):
                self.assert_refused(cause, "reduce", "sum", path, "--axes", axes)

    def test_unreadable_files(self) -> None:
        self.assert_refused("none.npy': cannot open: No such file", "reduce", "sum", self.folder / "none.npy")
        self.assert_refused("unsupported dtype '<U4'", "reduce", "sum", self.saved(["text"]))

    @needs_device
    def test_a_failure_leaves_the_output_file_alone(self) -> None:
        earlier = self.saved([7], "result.npy")
        self.assert_refused("complex", "reduce", "logsumexp", self.saved([1j]), "--out", earlier)
        command = [
            PROGRAM,
            "reduce",
            "sum",
            str(self.saved(np.ones((1, 999)))),
            "--axes=0",
            f"--out={earlier}",
        ]
        limited = ["sh", "-c", 'ulimit -f 1 && exec "$@"', "sh", *command]
        run = subprocess.run(limited, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 1)
        self.assertIn("cannot write", run.stderr)
        self.assertEqual(np.load(earlier).tolist(), [7])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["input.npy", "result.npy"])

    @needs_device
    def test_a_failed_write_to_standard_output_is_an_error(self) -> None:
        path = str(self.saved(np.ones((1, 9999))))
        for arguments in (["--version"], ["reduce", "sum", path], ["reduce", "sum", path, "--axes=0"]):
            with self.subTest(arguments), Path(path).open("rb") as read_only:
                run = subprocess.run(
                    [PROGRAM, *arguments], stdout=read_only, stderr=subprocess.PIPE, text=True, check=False
                )
                self.assertEqual(run.returncode, 1)
                self.assertIn("cannot write", run.stderr)


if __name__ == "__main__":
    unittest.main()
