"""Usage: expect_one_error.py REGEX COMPILER ARGUMENT...

Succeeds if the compiler reports exactly one error, and that error matches REGEX.
"""

import os
import re
import subprocess
import sys


def main() -> None:
    pattern, *command = sys.argv[1:]
    english = os.environ | {"LC_ALL": "C"}
    output = subprocess.run(command, env=english, capture_output=True, text=True, check=False).stderr
    errors = re.findall(r"^\S.*?: (?:fatal )?error: (.*)$", output, re.MULTILINE)
    if len(errors) != 1:
        sys.exit(f"{output}\nexpected one error, found {len(errors)}")
    if not re.search(pattern, errors[0]):
        sys.exit(f"{output}\nthe error does not match: {pattern}")
    print(errors[0])


if __name__ == "__main__":
    main()
