"""dcbctl compare --format slurm: which hosts it groups. The netns layer gives the file to Slurm."""
import json
import random
import re

import pytest

from fleets import HOSTS_PER_LEAF, cable, report
from harness import DCBCTL, run


def topology(fleet, *args, status=0):
    return run(DCBCTL, "compare", "--format", "slurm", "-", *args, status=status,
               input="".join(json.dumps(one) + "\n" for one in fleet))


def groups(fleet, *args, status=0):
    text = topology(fleet, *args, status=status).stdout
    found = dict(re.findall(r"^SwitchName=(\S+) Nodes=(\S+)$", text, re.M))
    assert text.endswith(f"\nSwitchName=root Switches={','.join(found)}\n")
    return {name: nodes.split(",") for name, nodes in found.items()}


def racks(count, size=HOSTS_PER_LEAF):
    return [[f"gpu{n}" for n in range(first, first + size)] for first in range(0, count * size, size)]


@pytest.mark.parametrize("seed", range(30))
def test_a_host_with_a_dead_or_strayed_rail_stays_in_its_group(seed):
    rng = random.Random(seed)
    rails = rng.choice([2, 3, 4])
    fleet = [report(number, rails) for number in range(3 * HOSTS_PER_LEAF)]
    healthy = groups(fleet)
    assert list(healthy.values()) == racks(3)
    # With two rails on two racks' leaves, only a rack that lacks a host shows where one belongs.
    for number in rng.sample(range(len(fleet)), 3 if rails > 2 else 1):
        ports, rail, rack = fleet[number]["ports"], rng.randrange(rails), number // HOSTS_PER_LEAF
        fault = rng.choice(["missing", "dead", "remembered", "other rack", "other rail", "elsewhere"])
        if fault == "missing":
            del ports[rail]
        elif fault in ("dead", "remembered"):
            last = ports[rail]["neighbors"].pop()
            ports[rail].update(link="down", last_neighbor=last if fault == "remembered" else None)
        else:
            cable(ports[rail], {"other rack": f"leaf-{(rack + 1) % 3}-{rail}", "elsewhere": "management",
                                "other rail": f"leaf-{rack}-{(rail + 1) % rails}"}[fault], 40)
    rng.shuffle(fleet)
    assert groups(fleet) == healthy


def test_between_two_racks_a_hosts_name_decides_and_else_it_is_a_failure():
    fleet = [report(number, 2) for number in (0, 1, 2, 3, 8, 9)]
    cable(fleet[1]["ports"][1], "leaf-1-1", 40)
    assert list(groups(fleet).values()) == [["gpu0", "gpu1", "gpu2", "gpu3"], ["gpu8", "gpu9"]]
    fleet[1]["host"]["name"] = "spare"
    assert "just as well" in topology(fleet[1:], status=1).stderr


@pytest.mark.parametrize("strayed", [range(0, HOSTS_PER_LEAF // 2), range(1, HOSTS_PER_LEAF, 2),
                                     range(1, HOSTS_PER_LEAF)], ids=str)
@pytest.mark.parametrize("leaf", ["leaf-1-2", "management"])
def test_a_rack_stays_one_group_if_a_whole_bundle_of_cables_has_strayed(strayed, leaf):
    fleet = [report(number, 4) for number in range(2 * HOSTS_PER_LEAF)]
    for number in strayed:
        cable(fleet[number]["ports"][2], leaf, 40 + number)
    assert list(groups(fleet).values()) == racks(2)


def test_racks_that_share_only_some_leaves_are_groups_of_their_own():
    fleet = [report(number, 2) for number in range(2 * HOSTS_PER_LEAF)]
    for number, host in enumerate(fleet):
        cable(host["ports"][0], "wide", number)
    assert list(groups(fleet).values()) == racks(2)


def test_a_rack_with_one_switch_keeps_a_host_whose_cable_has_strayed():
    fleet = [report(number, 4) for number in range(4)]
    for number, host in enumerate(fleet):
        for rail, port in enumerate(host["ports"]):
            cable(port, f"tor{number // 2 ^ ((number, rail) == (0, 0))}", 4 * number + rail)
    assert list(groups(fleet).values()) == racks(2, 2)


def test_the_role_with_most_ports_decides_unless_another_is_named():
    fleet = [report(number, 4) for number in range(2 * HOSTS_PER_LEAF)]
    for number, host in enumerate(fleet):
        storage, management = host["ports"][2:]
        storage["role"] = "storage"
        management.update(role=None, roce={**management["roce"], "managed": False, "meant": False})
        cable(storage, f"storage{number // 4}", number)
        cable(management, f"management{number % 2}", number)
    assert list(groups(fleet).values()) == racks(2)
    assert list(groups(fleet, "--port", "@storage").values()) == racks(4, 4)
    assert topology(fleet, "--port", "typo", status=1).stdout == ""


def test_no_text_of_a_neighbour_or_a_strange_name_reaches_the_file():
    fleet = [report(number, 1) for number in range(4)]
    for host in fleet:
        cable(host["ports"][0], "leaf Nodes=all\nInclude /etc/x", 1)
    fleet[1]["host"]["name"] = "gpu1.example.org"
    fleet[2]["host"]["name"] = "gpu[1-9] LinkSpeed=1"
    done = topology(fleet, status=1)
    assert re.fullmatch(r"(#[\w .,]*\n)+SwitchName=(leaves-[0-9a-f]{16}) Nodes=gpu0,gpu1,gpu3\n"
                        r"SwitchName=root Switches=\2\n", done.stdout)
    assert "spines" in done.stdout and "is left out" in done.stderr


def test_a_file_that_lacks_a_host_or_its_leaves_is_a_failure():
    fleet = [report(number, 1) for number in range(3)]
    assert "standard input, line 4 is left out" in topology([*fleet, {}], status=1).stderr
    twin = {**report(9, 1), "host": fleet[0]["host"]}
    assert "another host is called gpu0" in topology([*fleet, twin], status=1).stderr
    fleet[2]["ports"][0]["neighbors"] = []
    assert groups(fleet, status=1)["leaves-unknown"] == ["gpu2"]


def test_a_host_that_several_tasks_report_is_one_node():
    fleet = [report(number // 2, 1) for number in range(4)]
    fleet[1]["ports"][0]["counters"][0]["total"] = 5
    assert list(groups(fleet).values()) == racks(1, 2)
