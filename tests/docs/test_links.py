import re
from pathlib import Path

from tests.needs import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *sorted(ROOT.glob("clients/*/README.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_relative_link_and_anchor_resolves():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert any(anchor for *_, anchor in found)
    broken = [
        f"{page.relative_to(ROOT)}: {target}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_map_lists_every_page():
    front = ROOT / "docs" / "README.md"
    listed = {target for target, _ in links(front)}
    assert set(map(Path.resolve, MANUAL)) - listed == {front}
