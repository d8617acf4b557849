#!/usr/bin/env python3
"""Times the compilation of a short program in weft and in Eigen, and prints a Markdown table.

The commands are those of a configured build directory, so both programs get the same flags. A CUDA
build directory gives nvcc's time for weft. Each figure is the best of several rounds, without ccache.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

NVCC_TARGET_SECONDS = 10.0
SOURCES = {"with_weft.cpp": "weft", "with_eigen.cpp": "Eigen"}


@dataclass
class Compilation:
    library: str
    arguments: list[str]
    directory: str
    seconds: float = float("inf")

    @property
    def compiler(self) -> str:
        return Path(self.arguments[0]).name

    def run(self, output: Path) -> None:
        arguments = list(self.arguments)
        arguments[arguments.index("-o") + 1] = str(output)
        environment = {**os.environ, "CCACHE_DISABLE": "1"}
        start = time.perf_counter()
        subprocess.run(arguments, cwd=self.directory, env=environment, check=True)
        self.seconds = min(self.seconds, time.perf_counter() - start)


def find_compilations(build: Path) -> list[Compilation]:
    database = build / "compile_commands.json"
    found = [
        Compilation(SOURCES[name], shlex.split(entry["command"]), entry["directory"])
        for entry in json.loads(database.read_text())
        if (name := Path(entry["file"]).name) in SOURCES
    ]
    if not found:
        raise ValueError(f"{database}: the short program is missing; configure with -DWEFT_BUILD_PROGRAM=ON")
    return found


def verdict(one: Compilation, same_build: list[Compilation]) -> str:
    if one.library != "weft":
        return ""
    if one.compiler == "nvcc":
        return f"under {NVCC_TARGET_SECONDS:g} s: {'met' if one.seconds < NVCC_TARGET_SECONDS else 'missed'}"
    eigen = [other.seconds for other in same_build if other.library == "Eigen"]
    if not eigen:
        return "Eigen was not found"
    return f"no slower than Eigen: {'met' if one.seconds <= eigen[0] else 'missed'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", metavar="BUILD", type=Path, nargs="+", help="a CPU or CUDA build directory")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 101), metavar="N")
    options = parser.parse_args()
    builds = [find_compilations(build) for build in options.builds]

    print("| Library | Compiler | Seconds | Target |\n|---|---|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for compilations in builds:
            for _ in range(options.rounds):
                for one in compilations:
                    one.run(Path(scratch) / "program.o")
            for one in compilations:
                print(
                    f"| {one.library} | {one.compiler} | {one.seconds:.2f} | {verdict(one, compilations)} |"
                )


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as failure:
        sys.exit(f"measure.py: {failure}")
