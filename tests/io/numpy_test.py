"""Passes NumPy's files through weft, and compares the files and the text that come back with NumPy's."""

import itertools
import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [(), (0,), (3, 0), (1,), (40,), (1001,), (3, 4), (7, 200), (2, 3, 4), (11, 6, 17), (2,) * 8]
SPECIAL = [
    0.0,
    -0.0,
    np.nan,
    np.inf,
    -np.inf,
    1.0,
    -0.5,
    0.1,
    1e-5,
    123456.789,
    1e16,
    1e-300,
    5e-324,
    1.7e308,
]


def random_arrays() -> Iterator[Array]:
    rng = np.random.default_rng(1)
    for code, shape, byte_order in itertools.product(TYPES, SHAPES, "<>"):
        dtype = np.dtype(code)
        if dtype.kind in "iu":
            values = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        else:
            scale = 10.0 ** rng.integers(-3, 4)
            parts = rng.normal(size=(2, *shape)).round(rng.integers(0, 12)) * scale
            values = {"b": parts[0] > 0, "f": parts[0], "c": parts[0] + 1j * parts[1]}[dtype.kind]
        yield np.array(values, dtype.newbyteorder(byte_order), order="F" if rng.random() < 0.5 else "C")


def special_arrays() -> Iterator[Array]:
    for first, second in itertools.product(SPECIAL, repeat=2):
        yield np.array([first, second])
        yield np.array(complex(first, second))
        yield np.array([complex(first, second), 1.5 - 2j])
    yield np.array([67163112, 214039.4], "f4")
    yield np.array([41408, 169.9], "f2")
    for value in SPECIAL:
        yield np.array(value)


class EchoTest(unittest.TestCase):
    def check(self, arrays: list[Array]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.npy") for number in range(len(arrays))]
            for path, array, version in zip(paths, arrays, itertools.cycle([(1, 0), (2, 0), (3, 0)])):
                with path.open("wb") as file:
                    np.lib.format.write_array(file, array, version)
            texts = subprocess.check_output([os.environ["NPY_ECHO"], *paths], text=True).split("\f")[:-1]
            for path, array, text in zip(paths, arrays, texts, strict=True):
                with self.subTest(dtype=array.dtype.str, shape=array.shape):
                    native = array.astype(array.dtype.newbyteorder("="))
                    echo = np.load(f"{path}.echo")
                    self.assertEqual((echo.dtype, echo.shape), (native.dtype, native.shape))
                    self.assertEqual(echo.flags.f_contiguous, native.flags.f_contiguous)
                    self.assertEqual(echo.tobytes(), native.tobytes())
                    self.assertEqual(text, numpy_text(native))

    def test_every_type_order_and_version(self) -> None:
        self.check(list(random_arrays()))

    def test_special_values(self) -> None:
        self.check(list(special_arrays()))


def numpy_text(array: Array) -> str:
    # From 2.3 on, NumPy gives narrow floats an exponent sooner.
    options: dict[str, Any] = {"legacy": "2.2"} if np.lib.NumpyVersion(np.__version__) >= "2.3.0" else {}
    with np.printoptions(**options):
        return str(array)


if __name__ == "__main__":
    unittest.main()
