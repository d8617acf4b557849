#!/usr/bin/env python3
"""Compares builds of weft-track on one event: their times, and the tracks that differ from the first's.

Each BIN folder holds weft-track and weft-bench-track. The first is a CPU build, and also runs on one thread.
"""

import argparse
import collections
import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

PARTICLES = ["750", "1500", "3750", "7500"]


def best_times(command: list[str], threads: int) -> dict[str, float]:
    """Milliseconds for each event, by its name and hits."""
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = [line.split("\t") for line in output.splitlines()]
    return {f"{name}, {hits} hits": float(best) for name, hits, _, _, best in rows}


def whole_run(command: list[str], threads: int) -> tuple[set[frozenset[str]], float, float]:
    """The tracks as sets of hit ids, the seconds, and the peak of the host's memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "tracks.csv"
        start = time.monotonic()
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        child = os.posix_spawn(command[0], [*command, "--out", str(out)], environment)
        _, status, usage = os.wait4(child, 0)
        seconds = time.monotonic() - start
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        tracks = collections.defaultdict(set)
        with out.open() as file:
            for row in csv.DictReader(file):
                tracks[row["track_id"]].add(row["hit_id"])
    return (
        {frozenset(hits) for track, hits in tracks.items() if track != "0"},
        seconds,
        usage.ru_maxrss / 1000,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hits")
    parser.add_argument("detector")
    parser.add_argument("bins", metavar="BIN", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    inputs = [arguments.hits, "--detector", arguments.detector]

    runs = [(arguments.bins[0], 1)] + [(folder, arguments.threads) for folder in arguments.bins]
    first_times: dict[str, float] = {}
    first_tracks: set[frozenset[str]] = set()
    for folder, threads in runs:
        times = best_times([str(folder / "weft-bench-track"), *inputs, "--particles", *PARTICLES], threads)
        tracks, seconds, megabytes = whole_run([str(folder / "weft-track"), "find", *inputs], threads)
        first_times, first_tracks = first_times or times, first_tracks or tracks
        print(f"{folder}, {threads} host threads: {seconds:.2f} s with files, {megabytes:.0f} MB")
        print(f"  {len(tracks - first_tracks)} of {len(tracks)} tracks differ from the first run's")
        for name, milliseconds in times.items():
            print(f"  {name}: {milliseconds:.1f} ms, {first_times[name] / milliseconds:.1f} times one thread")


if __name__ == "__main__":
    main()
