"""Each link between the manual's pages leads to a file, and to a heading in it."""
import re

from harness import ROOT


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def is_alive(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_no_link_is_dead():
    links = [(page, link) for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "tests/README.md")
             for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())]
    assert links and [(page.name, link) for page, link in links if not is_alive(page, link)] == []
