"""The folders of src/ use each other only in the order that ARCHITECTURE.md gives."""
import graphlib
import re

from harness import BUILD, ROOT, run

SOURCE = ROOT / "src"
LISTED = re.findall(r"^\| `([\w/]+)/` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.M)
TOP = [folder for folder in LISTED if "/" not in folder]
CORE = [folder for folder in LISTED if folder.startswith("core/")]
CORE.insert(CORE.index("core/host"), "core")


def includes():
    for path in sorted(SOURCE.rglob("*.[ch]")):
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            yield str(path.relative_to(SOURCE)), header


def folder_of(name):
    return name.rpartition("/")[0]


def test_the_page_lists_every_folder():
    folders = {str(path.parent.relative_to(SOURCE)) for path in SOURCE.rglob("*.c")}
    assert sorted(TOP) == sorted({folder.partition("/")[0] for folder in folders})
    assert {folder for folder in folders if re.fullmatch(r"tools/\w+", folder)} <= {*LISTED}
    assert sorted(CORE) == sorted(folder for folder in folders if folder.startswith("core"))


def test_a_folder_includes_only_from_those_before_it():
    def rank(name):
        inner = CORE.index(folder_of(name)) if name.startswith("core/") else 0
        return TOP.index(name.partition("/")[0]), inner
    assert [(file, header) for file, header in includes() if rank(header) > rank(file)] == []


def test_no_folders_or_subfolders_form_a_cycle():
    graph = graphlib.TopologicalSorter()
    for file, header in includes():
        if folder_of(file) != folder_of(header):
            graph.add(folder_of(file), folder_of(header))
    order = [*graph.static_order()]
    assert order.index("dcbxd/ipc") < order.index("dcbxd/engine") < order.index("dcbxd")


def test_only_the_ports_own_files_see_inside_it():
    assert {folder_of(file) for file, header in includes() if header == "core/port_private.h"} == {"core"}


def test_the_sandboxed_and_the_privileged_side_share_no_header():
    sides = {"dcbxd/engine", "dcbxd/privileged"}
    assert [pair for pair in includes() if {*map(folder_of, pair)} == sides] == []


def test_no_objects_form_a_cycle():
    objects = [BUILD / path.relative_to(ROOT).with_suffix(".o") for path in SOURCE.rglob("*.c")]
    symbols = [line.split()[:3] for line in run("nm", "-APg", *objects).stdout.splitlines()]
    homes = {name: file for file, name, kind in symbols if kind != "U"}
    uses = {(file, homes[name]) for file, name, kind in symbols if kind == "U" and name in homes}
    assert len(uses) > len(objects)
    graph = graphlib.TopologicalSorter()
    for user, used in uses:
        graph.add(user, used)
    graph.prepare()


def test_only_the_port_sees_the_reconciler():
    users = {file for file, header in includes() if header == "core/reconcile/reconcile.h"}
    assert {file for file in users if folder_of(file) != "core/reconcile"} == {"core/port_private.h"}
    assert [file for file in users if file.endswith(".h")] == ["core/port_private.h"]


def test_each_file_that_a_contributor_is_sent_to_exists():
    table = (ROOT / "CONTRIBUTING.md").read_text().partition("| To add |")[2]
    names = re.findall(r"`([\w/*]+(?:\.[ch]|/))`", table)
    assert len(names) > 30
    assert [name for name in names if not [*SOURCE.rglob(name)]] == []
