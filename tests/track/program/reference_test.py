"""The figures on the TrackML events in WEFT_SHARED_DIR/track, with one set of settings."""

import os
import sys
import unittest
from pathlib import Path

from track_program import SKIP_CODE, TrackTest

DATA = Path(os.environ.get("WEFT_SHARED_DIR", "")).resolve() / "track"
DETECTOR = ("--detector", DATA / "detectors.csv.gz")


class Reference(TrackTest):
    def figures_of(self, folder, truth, *options):
        hits, truth, particles = (
            next(folder.glob(f"*-{kind}.csv*")) for kind in ("hits", truth, "particles")
        )
        self.call("find", hits, *DETECTOR, "--out", "tracks.csv", *options)
        figures = self.figures("tracks.csv", "--truth", truth, "--particles", particles)
        print(folder.name or "simulated", *options, figures)
        return figures

    def test_scores_in_the_barrel(self):
        for name in ("barrel-10pct", "barrel-50pct"):
            with self.subTest(name):
                self.assertGreaterEqual(self.figures_of(DATA / "open" / name, "truth")["score"], 0.90)

    def test_rates_at_full_density(self):
        for name in ("barrel-full", "full-event"):
            with self.subTest(name):
                self.assert_good_rates(self.figures_of(DATA / "open" / name, "labels"))

    def test_score_of_sparse_simulated_events_over_all_volumes(self):
        for sigma in (5.5, 50):
            with self.subTest(sigma):
                beam = ("--beam-z-sigma", sigma)
                self.call("simulate", "--out", "sparse", "--particles", 500, *DETECTOR, *beam)
                self.assertGreaterEqual(
                    self.figures_of(Path(), "truth", "--min-pt", 0.15, *beam)["score"], 0.85
                )


if __name__ == "__main__":
    if not (DATA / "open").is_dir():
        print(f"skipped: there are no events in {DATA}")
        sys.exit(SKIP_CODE)
    unittest.main()
