"""Following a page of the manual: `python tests/manual.py PAGE`, with that Python's simcore.

Fenced blocks run in order, in one folder. A block that opens with a comment naming a file is saved
as that file. An unlabelled block straight after a command is its output.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.(?:py|yaml))\n")
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def text(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, *languages):
    return [block for block in BLOCK.findall(text(page)) if block[0] in languages]


def run(command, folder):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
    return done.stdout


def follow(page, folder):
    for language, code, expected in blocks(page, "python", "sh", "yaml"):
        if name := FILE_NAME.match(code):
            (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / name[1]).write_text(code, "utf-8")
        elif language == "sh":
            *lines, working = run(["bash", "-euc", f"{code}pwd"], folder).splitlines()
            assert not expected or lines == expected.splitlines()
            folder = Path(working)
        elif language == "python":
            run([sys.executable, "-W", "error::UserWarning", "-c", code], folder)
        else:
            (folder / "example.yaml").write_text(code, "utf-8")
            run(["simcore", "check", "example.yaml"], folder)


if __name__ == "__main__":
    follow(sys.argv[1], Path.cwd())
