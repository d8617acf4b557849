"""A header includes only its own layer and earlier ones."""

import re
import unittest
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "weft"
LAYERS = ["build_config.hpp", "core", "plan", "backend", "runtime", "array", "algorithm", "io", "weft.hpp"]
LAYERS += ["together.hpp", "interop", "interop.hpp", "fft", "fft.hpp", "linalg", "linalg.hpp"]
LAYERS += ["distributed", "distributed.hpp"]


def forbidden_includes(layer: str, text: str) -> list[str]:
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    included = re.findall(r'^\s*#\s*include\s*(<weft/.*?>|".*?")', text, re.MULTILINE)
    # A quoted path could reach any layer unseen.
    return [name for name in included if name[0] == '"' or name[1:-1].split("/")[1] not in allowed]


class Layering(unittest.TestCase):
    def test_headers_include_no_later_layer(self) -> None:
        headers = [path.relative_to(HEADERS) for path in HEADERS.rglob("*") if path.is_file()]
        self.assertIn(Path("weft.hpp"), headers)
        for header in headers:
            with self.subTest(header=str(header)):
                self.assertEqual(forbidden_includes(header.parts[0], (HEADERS / header).read_text()), [])

    def test_a_later_layer_is_noticed(self) -> None:
        text = '#include <weft/core/a.hpp>\n#include <weft/array/b.hpp>\n#include "../io/c.hpp"\n'
        self.assertEqual(forbidden_includes("plan", text), ["<weft/array/b.hpp>", '"../io/c.hpp"'])


if __name__ == "__main__":
    unittest.main()
