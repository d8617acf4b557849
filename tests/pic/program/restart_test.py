"""Checkpoints: resuming, their format, damage, and kills."""

import json
import os
import signal
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

from running import HERE, PLASMA, PROGRAM, ProgramTest

IS_EXACT = os.environ.get("WEFT_BACKEND", "cpu") == "cpu"
CHECKPOINTS = ["diagnostics.diags_names=c", "c.diag_type=Full", "c.format=checkpoint", "c.file_prefix=c"]
# Enough cells for several tiles on each rank, and enough steps for particles to change both.
LARGER = [PLASMA, "amr.n_cell=20 12 18", "max_step=30", "electrons.num_particles_per_cell_each_dim=1 2 1"]
PREAMBLE = struct.Struct("<16sQQQ")
HEADER = struct.Struct("<qdQQQ")


class Restart(ProgramTest):
    def assert_same(self, found, expected):
        self.assert_close(found, expected)
        if IS_EXACT:
            self.assertEqual(found, expected)

    def test_a_resumed_run_equals_an_unbroken_one(self):
        arguments = [
            *LARGER,
            *CHECKPOINTS,
            "c.intervals=11",
            "diagnostics.diags_names=c d",
            "d.diag_type=Full",
        ]
        arguments += [
            "d.intervals=7",
            "electrons.do_classical_radiation_reaction=1",
            "--energy",
            "energy.csv",
        ]
        outputs = [Path(name) for name in ("c000022", "c000030", "diags/d/openpmd_000030.h5", "energy.csv")]
        for ranks in None, 2:
            with self.subTest(ranks=ranks):
                unbroken = self.summarise(*arguments, ranks=ranks)
                contents = [path.read_bytes() for path in outputs]
                for path in outputs[:-1]:
                    path.unlink()
                self.assert_same(self.summarise(*arguments, "amr.restart=c000011", ranks=ranks), unbroken)
                for path, expected in zip(outputs, contents, strict=True):
                    self.assertTrue(path.exists() and (path.read_bytes() == expected or not IS_EXACT), path)

    def test_on_another_number_of_ranks(self):
        arguments = [*LARGER, *CHECKPOINTS, "c.intervals=10"]
        unbroken = self.summarise(*arguments)
        self.assert_close(self.summarise(*arguments, "amr.restart=c000010", ranks=4), unbroken)
        self.assert_close(self.summarise(*arguments, "amr.restart=c000020"), unbroken)

    def test_from_the_first_step_and_the_last(self):
        arguments = [PLASMA, *CHECKPOINTS, "c.intervals=100"]
        unbroken = self.summarise(*arguments)
        for name in "c000000", "c000008":
            self.assert_same(self.summarise(*arguments, f"amr.restart={name}"), unbroken)

    def test_a_run_that_ends_by_time(self):
        arguments = [
            PLASMA,
            *CHECKPOINTS,
            "c.intervals=1",
            "max_step=99",
            "warpx.const_dt=1e-15",
            "stop_time=5e-15",
        ]
        unbroken = self.summarise(*arguments)
        self.assertEqual(unbroken["step"], 5)
        for name in "c000004", "c000005":
            self.assert_same(self.summarise(*arguments, f"amr.restart={name}"), unbroken)

    def test_a_kill_during_a_write_leaves_the_last_checkpoint_whole(self):
        arguments = [*LARGER, *CHECKPOINTS, "c.intervals=1", "--energy", "energy.csv"]
        self.succeed(*arguments, "max_step=0")  # Skips without a device.
        with subprocess.Popen([PROGRAM, *arguments, "max_step=1000"], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                if Path("c000002").exists() and any(Path().glob(".weft-*")):
                    process.send_signal(signal.SIGSTOP)
                    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                    is_writing = any(path.stat().st_size > 0 for path in Path().glob(".weft-*"))
                    process.send_signal(signal.SIGKILL if is_writing else signal.SIGCONT)
        self.assertEqual(process.returncode, -signal.SIGKILL)
        last = max(Path().glob("c*")).name
        arguments.append(f"max_step={int(last[1:]) + 3}")
        resumed = self.summarise(*arguments, f"amr.restart={last}")
        history = Path("energy.csv").read_text()
        self.assert_same(resumed, self.summarise(*arguments))
        self.assertEqual(history.count("\n"), resumed["step"] + 2)
        self.assertTrue(history == Path("energy.csv").read_text() or not IS_EXACT)

    def test_the_energy_history_continues(self):
        arguments = [PLASMA, *CHECKPOINTS, "c.intervals=5", "--energy", "energy.csv", "--energy-every", "2"]
        self.succeed(*arguments, "max_step=5")
        history = Path("energy.csv")
        first_part = history.read_bytes()
        arguments.append("amr.restart=c000005")
        for earlier, steps in [
            (first_part, "0 2 4 6 8"),
            (b"\xef\xbb\xbf" + first_part.replace(b"\n", b"\r\n") + b"1", "0 2 4 6 8"),
            (first_part[: first_part.index(b"\n5,")], "0 2 4 6 8"),
            (first_part.replace(b"\n5,", b"\n \n,,,\n1.0E+01,"), "0 2 4 6 8"),
            (b"", "6 8"),
        ]:
            history.write_bytes(earlier)
            self.succeed(*arguments)
            self.assertEqual(
                [row.split(",")[0] for row in history.read_text().split()], ["step", *steps.split()]
            )
        history.write_bytes(first_part.replace(b"\n2,", b"\n2x,"))
        self.refuse("energy.csv.*line 3 does not start with a step", *arguments)
        history.write_text("another,table\n1,2\n")
        self.refuse("energy.csv.*first line", *arguments)
        self.assertEqual(history.read_text(), "another,table\n1,2\n")


class Format(ProgramTest):
    def setUp(self):
        super().setUp()
        self.summary = self.summarise(PLASMA, *CHECKPOINTS, "c.intervals=4:")
        self.whole = Path("c000004").read_bytes()

    def refuse_file(self, pattern, contents, **options):
        Path("damaged").write_bytes(contents)
        return self.refuse(f"amr.restart: 'damaged' .*{pattern}", PLASMA, "amr.restart=damaged", **options)

    def test_the_layout_is_that_of_the_manual(self):
        data = Path("c000008").read_bytes()
        self.assertEqual(
            PREAMBLE.unpack_from(data), (b"weft-pic restart", 1, len(data), zlib.crc32(data[40:]))
        )
        *clock, length = HEADER.unpack_from(data, 40)
        self.assertEqual(clock, [8, self.summary["time"], 1, 1])
        self.assertTrue(data[80:].startswith(b"amr.n_cell = 6 5 7\n"))
        offset = 80 + length

        def take(count, kind):
            nonlocal offset
            offset += 8 * count
            return struct.unpack_from(f"<{count}{kind}", data, offset - 8 * count)

        for _ in range(9):
            self.assertEqual(take(6, "q"), (0, 0, 0, 8, 5, 6))
            take(8 * 5 * 6, "d")
        for sums in self.summary["species"].values():
            (count,) = take(1, "q")
            columns = [sum(map(abs, take(count, "d"))) for _ in range(7)]
            for name, total in ("position_x", columns[0]), ("position_z", columns[2]), ("weight", columns[6]):
                self.assertAlmostEqual(total, sums[name], delta=1e-12 * total)
            take(*take(1, "q"), "q")
        self.assertEqual(offset, len(data))

    def test_a_checkpoint_of_version_1_still_opens(self):
        self.assert_close(self.summarise(PLASMA, f'amr.restart="{HERE}/version1.checkpoint"'), self.summary)

    def test_other_files_and_versions(self):
        self.refuse_file("format version 2.*version 1", self.whole[:16] + b"\2" + self.whole[17:])
        self.refuse_file("not a checkpoint", json.dumps(self.summary).encode())
        self.refuse("'absent'.*No such file", PLASMA, "amr.restart=absent")
        self.refuse("'absent'.*No such file", PLASMA, "amr.restart=absent", "--check")
        self.refuse("is a folder", PLASMA, "amr.restart=.")

    def test_truncation_and_corruption(self):
        size = len(self.whole)
        for length in 0, 20, 60, size // 2, size - 1:
            self.refuse_file("truncated", self.whole[:length])
        self.refuse_file("corrupt", self.whole + b"\0")
        for at in 32, 40, 90, size // 2, size - 1:
            damaged = self.whole[:at] + bytes([self.whole[at] ^ 1]) + self.whole[at + 1 :]
            self.refuse_file("checksum", damaged)
        self.assertEqual(self.refuse_file("checksum", damaged, ranks=2).stderr.count("corrupt"), 1)

    def test_tables_that_are_wrong_under_a_right_checksum(self):
        first_region = 80 + HEADER.unpack_from(self.whole, 40)[-1]
        first_count = first_region + 9 * 8 * (6 + 8 * 5 * 6)
        for at, value in (64, 2**60), (72, -1), (first_region, 1), (first_region + 24, 7), (first_count, -1):
            rest = self.whole[40:at] + struct.pack("<q", value) + self.whole[at + 8 :]
            self.refuse_file("corrupt", self.whole[:32] + struct.pack("<Q", zlib.crc32(rest)) + rest)

    def test_a_deck_of_another_run(self):
        for named, overrides in [
            ("amr.n_cell = 6 5 7.*6 5 8", ["amr.n_cell=6 5 8"]),
            ("geometry.prob_hi", ["geometry.prob_hi=3e-6 4e-6 9.1e-6"]),
            ("boundary.field_lo", ["boundary.field_lo=pec pec pec", "boundary.field_hi=pec pec pec"]),
            ("warpx.grid_type", ["warpx.grid_type=collocated", "algo.current_deposition=direct"]),
            ("particles.species_names", ["particles.species_names=ions electrons absent"]),
            ("ions.mass", ["ions.mass=2*m_p"]),
            ("step 4.*max_step = 3", ["max_step=3"]),
            ("past stop_time", ["stop_time=1e-16"]),
        ]:
            with self.subTest(named=named):
                self.refuse(f"'c000004'.*{named}", PLASMA, "amr.restart=c000004", *overrides)


if __name__ == "__main__":
    unittest.main()
