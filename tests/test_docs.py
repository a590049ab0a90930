"""The manual's examples run, and its links and limits are true."""

import re

import pytest

from simcore import limits
from tests.manual import BLOCK, blocks, follow, text
from tests.pipeline.running import ROOT, snakemake

PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "docs/**/*.md", "[bcr]*/README.md")
    for path in ROOT.glob(pattern)
)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "sh", "yaml")])
def test_examples_run(page, tmp_path):
    follow(page, tmp_path)


def test_the_module_example_plans_its_study(tmp_path):
    ((_, code, _),) = blocks("docs/installing.md", "snakemake")
    (tmp_path / "Snakefile").write_text(code)
    assert "rule gas_simulate" in snakemake(tmp_path, "--dry-run", project=tmp_path)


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
