"""The folders of src/ use each other only in the order that docs/architecture.md gives."""
import re

from harness import ROOT

SOURCE = ROOT / "src"
ORDER = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def includes():
    for path in sorted(SOURCE.rglob("*.[ch]")):
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            yield str(path.relative_to(SOURCE)), header


def rank(name):
    return ORDER.index(name.partition("/")[0])


def test_the_page_lists_every_folder():
    assert sorted(ORDER) == sorted(path.name for path in SOURCE.iterdir() if any(path.glob("*.c")))


def test_a_folder_includes_only_from_those_before_it():
    assert [(file, header) for file, header in includes() if rank(header) > rank(file)] == []


def test_the_sandboxed_and_the_privileged_side_share_no_header():
    sides = {"dcbxd/engine", "dcbxd/privileged"}
    assert [pair for pair in includes() if {name.rpartition("/")[0] for name in pair} == sides] == []
