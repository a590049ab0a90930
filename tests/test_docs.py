"""The manual's examples run, and its links and limits are true.

Fenced blocks run in order, in one folder for each page. A block that opens with a comment naming a
file is saved as that file. An unlabelled block straight after a command is its output.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simcore import limits
from simcore.config.reading import read_config
from simcore.pipeline.plan import make_plan
from tests.pipeline.running import ROOT, snakemake, write_config

PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "docs/**/*.md", "[bcr]*/README.md")
    for path in ROOT.glob(pattern)
)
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


def save(code, folder):
    """Save a block that names its file. Returns whether it did."""
    if name := FILE_NAME.match(code):
        (folder / name[1]).write_text(code, "utf-8")
    return bool(name)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python", "sh", "yaml") and "extending" not in page],
)
def test_examples_run(page, tmp_path):
    folder = tmp_path
    for language, code, expected in blocks(page, "python", "sh", "yaml"):
        if language == "sh":
            printed = run(["bash", "-euc", f"{code}pwd"], folder)
            *lines, working = printed.splitlines()
            assert not expected or lines == expected.splitlines()
            folder = Path(working)
        elif language == "python":
            run([sys.executable, "-W", "error::UserWarning", "-c", code], folder)
        elif not save(code, folder):
            (folder / "example.yaml").write_text(code, "utf-8")
            assert make_plan(read_config(folder / "example.yaml")).runs


def test_the_module_example_plans_its_study(tmp_path):
    ((_, code, _),) = blocks("docs/installing.md", "snakemake")
    (tmp_path / "Snakefile").write_text(code)
    assert "rule gas_simulate" in snakemake(tmp_path, "--dry-run", project=tmp_path)


def test_a_kind_can_be_added_as_the_manual_says(tmp_path):
    for part in ("simcore", "workflow", "profiles"):
        shutil.copytree(ROOT / part, tmp_path / part)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    assert all(save(code, tmp_path) for _, code, _ in blocks("docs/extending.md", "python", "yaml"))
    registry = tmp_path / "simcore/config/kinds/__init__.py"
    registry.write_text(registry.read_text().replace('"evolve",', '"evolve", "energy",', 1))
    write_config(tmp_path, {"new": {"kind": "energy", "particles": 20, "temperature": [1, 2]}})
    snakemake(tmp_path, "--cores", "2", project=tmp_path)
    assert "The energy along x is 0.50 T." in (tmp_path / "results/report.html").read_text("utf-8")


def anchors(path):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text(page)):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [
        page for page in PAGES if page.startswith("docs") and page not in text("README.md")
    ] == []


def test_the_stated_limits_are_those_in_force():
    stated = re.findall(r"\| ([\d,]+) \| `(\w+)` \|", text("docs/limits.md"))
    in_force = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert {name: int(value.replace(",", "")) for value, name in stated} == in_force
