"""The commands of weft-track, on its own simulated events."""

import csv
import gzip
import math
import os
import random
import resource
import signal
import statistics
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from track_program import PROGRAM, TrackTest, read_rows

HITS, TRUTH, PARTICLES, DETECTOR = (
    f"event7-{kind}.csv" for kind in ("hits", "truth", "particles", "detectors")
)
FIND = ("find", "--detector", DETECTOR, "--out", "tracks.csv")
PARAMETERS = ["d0", "z0", "phi", "theta", "qop"]
SVG = "{http://www.w3.org/2000/svg}"


def write_rows(path, rows, columns=None):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def groups(rows, key):
    hits = defaultdict(set)
    for row in rows:
        hits[row[key]].add(int(row["hit_id"]))
    return {name: frozenset(members) for name, members in hits.items() if name != "0"}


def folder_contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


class EventTest(TrackTest):
    def setUp(self):
        super().setUp()
        self.simulation = self.call("simulate", "--out", "event7", "--particles", 150, "--seed", 3)
        perfect = [
            {"event_id": 7, "hit_id": row["hit_id"], "track_id": row["particle_id"]}
            for row in read_rows(TRUTH)
        ]
        write_rows("perfect.csv", perfect[::-1])

    def refuse(self, pattern, *arguments, status=1, **options):
        before = folder_contents()
        result = self.call(*arguments, status=status, **options)
        self.assertRegex(result.stderr, pattern)
        self.assertFalse(result.stdout)
        self.assertTrue(folder_contents() == before, "a file was changed or left")


class Find(EventTest):
    def test_finds_the_particles_and_their_parameters(self):
        messages = self.call(*FIND, HITS, "--params", "params.csv", "--min-pt", 0.15).stderr
        self.assertRegex(messages, r"(?s)\d+ seeds, \d+ tracks.*branches cut.*\d+ numerical failures")
        rows = read_rows("tracks.csv")
        self.assertEqual(
            [(row["event_id"], row["hit_id"]) for row in rows],
            [("7", row["hit_id"]) for row in read_rows(HITS)],
        )
        figures = self.figures("tracks.csv", "--truth", TRUTH, "--particles", PARTICLES)
        self.assertGreaterEqual(figures["score"], 0.85)
        self.assert_good_rates(figures)

        fits, tracks = read_rows("params.csv"), groups(rows, "track_id")
        sigmas = [f"sigma_{name}" for name in PARAMETERS]
        self.assertEqual(list(fits[0]), ["track_id", "nhits", "holes", "chi2", "ndf", *PARAMETERS, *sigmas])
        self.assertEqual(
            {fit["track_id"]: int(fit["nhits"]) for fit in fits},
            {name: len(hits) for name, hits in tracks.items()},
        )
        owners = {hits: name for name, hits in groups(read_rows(TRUTH), "particle_id").items()}
        particles = {row["particle_id"]: row for row in read_rows(PARTICLES)}
        pulls = defaultdict(list)
        for fit in fits:
            self.assertEqual(int(fit["ndf"]), 2 * int(fit["nhits"]) - 5)
            if made := particles.get(owners.get(tracks[fit["track_id"]])):
                vx, vy, vz, px, py, pz, q = (
                    float(made[key]) for key in ("vx", "vy", "vz", "px", "py", "pz", "q")
                )
                pt = math.hypot(px, py)
                d0, z0 = (vy * px - vx * py) / pt, vz - (vx * px + vy * py) * pz / pt**2
                true = d0, z0, math.atan2(py, px), math.atan2(pt, pz), q / math.hypot(pt, pz)
                for name, value in zip(PARAMETERS, true, strict=True):
                    pulls[name].append(abs(float(fit[name]) - value) / float(fit[f"sigma_{name}"]))
        for name in PARAMETERS:
            self.assertAlmostEqual(statistics.median(pulls[name]), 0.674, delta=0.3, msg=name)

    def test_takes_several_events_however_they_were_saved(self):
        rows = read_rows(HITS)
        random.Random(1).shuffle(rows)
        write_rows(
            "other.csv",
            [row | {"hit_id": -int(row["hit_id"]), "note": "a,b"} for row in rows],
            ["note", *sorted(rows[0])],
        )
        Path("event8.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + Path("other.csv").read_bytes()))
        Path("event9.csv").touch()
        outputs = ("--out", "tracks.csv.gz", "--params", "params.csv")
        messages = self.call("find", HITS, "event9.csv", "event8.gz", "--detector", DETECTOR, *outputs).stderr
        self.assertRegex(messages, r"\[2/3\] event9.csv: 0 hits")

        def of_event(path, number):
            return [row for row in read_rows(path) if row.pop("event_id") == number]

        first, last = (groups(of_event("tracks.csv.gz", number), "track_id") for number in "78")
        self.assertGreater(len(first), 30)
        self.assertEqual(first, {name: {-hit for hit in hits} for name, hits in last.items()})
        self.assertEqual(of_event("params.csv", "7"), of_event("params.csv", "8"))
        self.assert_good_rates(self.figures("tracks.csv.gz", "--truth", TRUTH, "--particles", PARTICLES))
        self.refuse(
            "several events, but no event 0",
            "plot",
            "other.csv",
            "--tracks",
            "tracks.csv.gz",
            "--out",
            "a.svg",
        )
        self.refuse("both event 7", *FIND, HITS, HITS)

    def test_an_empty_event_gives_an_empty_result(self):
        Path("none.csv").write_text("hit_id,x,y,z,volume_id,layer_id,module_id\n")
        self.call(*FIND, "none.csv")
        self.assertEqual(Path("tracks.csv").read_text(), "event_id,hit_id,track_id\n")

    def test_bad_hits_leave_an_earlier_result(self):
        Path("tracks.csv").write_text("earlier")
        for change, cause in [
            ({"x": "nan"}, "x is 'nan', which is not finite"),
            ({"hit_id": "1"}, "repeated hit id 1"),
            ({"module_id": "99999"}, "unknown module"),
        ]:
            rows = read_rows(HITS)
            rows[3] |= change
            write_rows("bad.csv", rows)
            self.refuse(f"bad.csv, line 5: {cause}", *FIND, "bad.csv", "--params", "params.csv")
        self.refuse("bad.csv, line 5", *FIND, HITS, "bad.csv")
        self.refuse(f"{TRUTH}, line 1: missing column 'x'", *FIND, TRUTH)
        self.refuse("absent.csv: .*No such file", *FIND, "absent.csv")
        self.refuse("Is a directory", *FIND, ".")
        packed = gzip.compress(Path(HITS).read_bytes())
        for contents, cause in [
            (packed[:-9], "truncated"),
            (packed[:-8] + bytes(4) + packed[-4:], "damaged"),
            (Path(HITS).read_text().encode("utf-16"), "UTF-16"),
        ]:
            Path("bad.gz").write_bytes(contents)
            self.refuse(f"bad.gz.*{cause}", *FIND, "bad.gz")

    def test_refuses_bad_options(self):
        for option in ("--min-pt", "--beam-z-sigma"):
            for value in ("nan", "-1", "inf", "0,5", "1e9"):
                self.refuse(option, *FIND, HITS, option, value, status=2)
        self.refuse("--detector", "find", HITS, "--out", "tracks.csv", status=2)
        self.refuse("--particles", "simulate", "--out", "a", "--particles", -1, status=2)
        self.refuse("--seed", "simulate", "--out", "a", "--seed", 2**64, status=2)
        self.refuse("Usage", status=2)


class Outputs(EventTest):
    def test_are_checked_before_the_work(self):
        Path("link.csv").symlink_to(HITS)
        self.refuse("would replace the input", *FIND, HITS, "--params", "link.csv")
        self.refuse("would replace the input", "plot", HITS, "--out", f"./{HITS}")
        self.refuse("would replace the input", "simulate", "--out", "event7", "--detector", HITS)
        self.refuse("two outputs", *FIND, HITS, "--params", "./tracks.csv")
        self.refuse("absent/params.csv.*No such file", *FIND, TRUTH, "--params", "absent/params.csv")

    def test_a_full_disk_changes_nothing(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

        self.refuse("No space left", *FIND, HITS, "--params", "/dev/full")
        self.refuse(
            "File too large", "simulate", "--out", "event7", "--particles", 50, preexec_fn=limit_files
        )
        with Path("/dev/full").open("w") as full:
            self.refuse("standard output", "score", "perfect.csv", "--truth", TRUTH, stdout=full)

    def test_an_interrupt_leaves_nothing(self):
        before = folder_contents()
        os.mkfifo("pipe")
        with subprocess.Popen([PROGRAM, *FIND, "pipe"]) as program, Path("pipe").open("w"):
            program.terminate()
            self.assertEqual(program.wait(), -signal.SIGTERM)
        self.assertEqual(folder_contents().keys(), before.keys())


class Others(EventTest):
    def test_simulate_repeats_with_its_own_detector_file(self):
        self.assertIn(DETECTOR, self.simulation.stderr)
        for seed, is_same in [(3, True), (4, False)]:
            self.call(
                "simulate", "--out", "again", "--particles", 150, "--seed", seed, "--detector", DETECTOR
            )
            self.assertEqual(Path("again-hits.csv").read_text() == Path(HITS).read_text(), is_same)
        self.assertFalse(Path("again-detectors.csv").exists())
        counts = {name: len(hits) for name, hits in groups(read_rows(TRUTH), "particle_id").items()}
        self.assertEqual(counts, {row["particle_id"]: int(row["nhits"]) for row in read_rows(PARTICLES)})

    def test_score_prints_what_its_files_allow(self):
        rates = {"efficiency": 1, "fake_rate": 0, "duplicate_rate": 0}
        self.assertEqual(self.figures("perfect.csv", "--truth", TRUTH), {"score": 1})
        labels = [{key: row[key] for key in ("hit_id", "particle_id")} for row in read_rows(TRUTH)]
        for name in ("event7-labels.csv", "mine.csv"):
            write_rows(name, labels[::-1])
        self.assertEqual(
            self.figures("perfect.csv", "--truth", "event7-labels.csv", "--particles", PARTICLES), rates
        )
        mine = ("perfect.csv", "--truth", "mine.csv", "--particles", PARTICLES)
        self.assertEqual(self.figures(*mine, "--hits", HITS), rates)
        self.refuse("--hits", "score", *mine)
        self.refuse("missing column 'weight'", "score", *mine[:3])
        write_rows("short.csv", read_rows("perfect.csv")[:-1])
        self.refuse(f"{TRUTH}, line 2: hit 1 is not in short.csv", "score", "short.csv", "--truth", TRUTH)

    def test_plot_gives_each_track_a_colour_in_both_views(self):
        sizes = {f"track {name}": len(hits) for name, hits in groups(read_rows(TRUTH), "particle_id").items()}
        hit_count = len(read_rows(HITS))
        for arguments, expected in [(("--tracks", "perfect.csv"), sizes), ((), {})]:
            self.call("plot", HITS, "--out", "event.svg", *arguments)
            views = ElementTree.parse("event.svg").findall(SVG + "g")
            self.assertEqual([view.get("id") for view in views], ["x-y", "z-r"])
            for view in views:
                grey, *tracks = view.findall(SVG + "g")
                self.assertEqual(
                    (grey.get("fill"), len(grey)), ("#999999", hit_count - sum(expected.values()))
                )
                self.assertEqual(
                    {g.findtext(SVG + "title"): len(g.findall(SVG + "circle")) for g in tracks}, expected
                )
                self.assertEqual(len({g.get("fill") for g in tracks}), len(tracks))
        self.call("plot", HITS, "--out", "event.svg.gz")
        self.assertEqual(gzip.decompress(Path("event.svg.gz").read_bytes()), Path("event.svg").read_bytes())
        Path("none.csv").touch()
        self.call("plot", "none.csv", "--out", "event.svg")
        self.assertEqual(ElementTree.parse("event.svg").findall(f".//{SVG}circle"), [])


if __name__ == "__main__":
    unittest.main()
