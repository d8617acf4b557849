"""tools/check-backend-ifs refuses a back-end test in the wrong place, and only there."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools" / "check-backend-ifs"


def check_tree_with(file: str, macro: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as tree:
        path = Path(tree, file)
        path.parent.mkdir(parents=True)
        path.write_text(f"#if defined({macro})\n#endif\n")
        return subprocess.run([CHECK, tree], capture_output=True, text=True, check=False)


class BackendCheck(unittest.TestCase):
    def test_refuses_and_names_the_line(self) -> None:
        for file, macro in [
            ("include/weft/array/array.hpp", "__CUDACC__"),
            ("include/weft/io/config.hpp", "__CUDA_ARCH__"),
            ("src/runtime/backend.cpp", "WEFT_BACKEND_CUDA"),
            ("examples/heat.cu", "__HIPCC__"),
        ]:
            with self.subTest(file=file):
                result = check_tree_with(file, macro)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{file}:1:", result.stderr)

    def test_allows_back_ends_and_the_configuration_header(self) -> None:
        for file in ["src/backend/cuda/launch.cpp", "include/weft/core/config.hpp"]:
            with self.subTest(file=file):
                self.assertEqual(check_tree_with(file, "__CUDACC__").returncode, 0)


if __name__ == "__main__":
    unittest.main()
