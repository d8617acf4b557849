"""An error on one rank ends the job with its message. Usage: failure_test.py FAILING_JOB"""

import sys
import tempfile
import unittest
from pathlib import Path

from launcher import launch

PROGRAM = sys.argv.pop(1)


class Failure(unittest.TestCase):
    def check(self, case: str, status: int, message: str, *arguments: str) -> None:
        result = launch(4, PROGRAM, case, *arguments)
        self.assertEqual((result.returncode, result.stdout.count(message)), (status, 1), result.stdout)

    def test_one_rank_throws_in_an_exchange_that_another_has_not_started(self) -> None:
        self.check("in_exchange", 1, "rank 2: view: the box of shape (40,) at (0,) is not inside")

    def test_one_rank_returns_a_status(self) -> None:
        self.check("status", 3, "rank 1: ended with status 3")

    def test_an_error_of_all_ranks_is_printed_once(self) -> None:
        self.check("all", 1, "load_npy: 'no such file.npy': cannot open")

    def test_a_save_that_one_rank_never_reaches_leaves_no_file(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.check("before_save", 1, "rank 2: no field to save", f"{folder}/u.npy")
            self.assertEqual(list(Path(folder).iterdir()), [])

    def test_one_rank_alone_exchanges_new_halos(self) -> None:
        self.check("new_mismatch", 1, "rank 0: exchange_halos: the ranks give different halos")

    def test_ranks_mix_up_exchanges_that_all_have_made(self) -> None:
        # Both neighbours notice, and either may end the job before the other has spoken.
        result = launch(4, PROGRAM, "old_mismatch")
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertRegex(
            result.stdout, "rank (0 sent less than the 16|1 sent more than the 8) bytes expected"
        )


if __name__ == "__main__":
    unittest.main()
