"""dcbctl compare on made-up fleets: it finds what was planted, and reads what sites collect."""
import itertools
import json
import random

import pytest

from fleets import HOSTS_PER_LEAF, cable, named, odd_fleet, pretty, report
from harness import DCBCTL, run


def stream(reports):
    return "".join(map(pretty, reports))


def compare(reports, *args, status=1):
    return run(DCBCTL, "compare", "-", *args, input=stream(reports), status=status).stdout


def setter(*path):
    def change(port):
        for key in path[:-2]:
            port = port[key]
        port[path[-2]] = path[-1]
    return change


FINDING = {"id": "ecn-off", "severity": "warning", "accepted": False}
# What each fault is called, whether a switch can be its cause, and how it shows in a port's report.
FAULTS = [
    ("mtu", True, setter("mtu", 1500)),
    ("pfc", True, setter("pfc", "nic", "priorities", [3, 4])),
    ("ets", True, setter("ets", "nic", "tc_bw", [20, 70, 10, 0, 0, 0, 0, 0])),
    ("trust", True, setter("roce", "trust", "pcp")),
    ("dscp", True, setter("roce", "dscp", 24)),
    ("tos", True, setter("nic", "settings", "tos", 0)),
    ("cnp-dscp", True, setter("nic", "settings", "cnp-dscp", 56)),
    ("speed", True, setter("path", "speed_mbit", 200000)),
    ("firmware", False, setter("path", "firmware_version", "28.35.1012")),
    ("pcie-settings", False, setter("path", "pcie_settings", "acs", True)),
    ("pcie-settings", False, setter("path", "pcie_settings", "max_read_request", 512)),
    ("pcie-narrowest", False, setter("path", "pcie_narrowest", "width", 8)),
    ("iommu", False, setter("path", "iommu", "DMA-FQ")),
    ("offer-pfc", True, setter("pfc", "peer", "priorities", [4])),
    ("frame-size", True, setter("neighbors", 0, "max_frame_size", 1518)),
    ("pauses-received", True, setter("counters", 0, "total", 10**7)),
    ("discards", True, setter("counters", 2, "total", 500)),
    ("retransmissions", True, setter("counters", 3, "total", 10**5)),
    ("finding", False, setter("findings", [FINDING])),
    ("finding", True, setter("findings", [{**FINDING, "id": "back-pressure"}])),
]


def plant(rng, fleet, rails):
    """Each fault gets hosts and leaves of its own. Returns what must be found."""
    expected = []
    racks = rng.sample(range(len(fleet) // HOSTS_PER_LEAF), rng.randint(0, 3))
    for rack, (what, of_switch, change) in zip(racks, rng.sample(FAULTS, 3)):
        number = rack * HOSTS_PER_LEAF + rng.randrange(HOSTS_PER_LEAF)
        host, ports, rail = f"gpu{number}", fleet[number]["ports"], rng.randrange(rails)
        here, kind = (host, f"rail{rail}"), rng.choice(["port", "port", "leaf", "missing", "swap", "claim"])
        if kind == "leaf" and of_switch:
            members = range(rack * HOSTS_PER_LEAF, (rack + 1) * HOSTS_PER_LEAF)
            for member in members:
                change(fleet[member]["ports"][rail])
            expected.append((what, f"leaf-{rack}-{rail}", sorted((f"gpu{n}", here[1]) for n in members)))
        elif kind == "missing":
            del ports[rail]
            expected.append(("missing-port", "", [here]))
        elif kind == "swap":
            other = (rail + 1) % rails
            one, two = ports[rail], ports[other]
            one["neighbors"], two["neighbors"] = two["neighbors"], one["neighbors"]
            expected += [("wrong-leaf", f"leaf-{rack}-{other}", [here]),
                         ("wrong-leaf", f"leaf-{rack}-{rail}", [(host, f"rail{other}")])]
        elif kind == "claim":
            cable(ports[rail], f"leaf-{rack}-{rail}", (number ^ 1) % HOSTS_PER_LEAF)
            expected.append(("shared-switch-port", f"leaf-{rack}-{rail}",
                             sorted([here, (f"gpu{number ^ 1}", here[1])])))
        else:
            change(ports[rail])
            expected.append((what, "", [here]))
    return sorted(expected)


@pytest.mark.parametrize("seed", range(100))
def test_exactly_the_planted_faults_are_found(seed):
    rng = random.Random(seed)
    rails, role = rng.randint(2, 3), rng.choice(["compute", None])
    fleet = [report(number, rails, role) for number in range(HOSTS_PER_LEAF * rng.randint(3, 4))]
    for port in (port for host in fleet for port in host["ports"]):
        port["counters"][0]["total"] = rng.randint(10**4, 5 * 10**4)
    expected = plant(rng, fleet, rails)
    rng.shuffle(fleet)
    text = "".join(json.dumps(one) + "\n" for one in fleet)
    done = run(DCBCTL, "-j", "compare", "-", input=text, status=int(bool(expected)))
    assert named(json.loads(done.stdout)) == expected


def test_a_healthy_fleet_is_one_line_and_an_odd_port_is_one_more():
    fleet = [report(number) for number in range(130)]
    assert compare(fleet, status=0) == "Compared 130 hosts with 1,040 ports: nothing stands out.\n"
    fleet[17]["ports"][5]["mtu"] = 1500
    assert compare(fleet).splitlines()[:-1] == ["gpu17 rail5: MTU 1500 (1,039 others: 9000)"]


def test_without_a_majority_the_split_is_shown():
    fleet = [report(number, 1) for number in range(16)]
    for host in fleet[8:]:
        host["ports"][0]["mtu"] = 4200
    assert compare(fleet).splitlines()[:-1] == [
        "@compute: no majority on MTU: 4200 on 8 ports, such as gpu8 rail0, all on switch leaf-1-0; "
        "9000 on 8 ports, such as gpu0 rail0, all on switch leaf-0-0"]


def test_a_leaf_for_all_of_a_hosts_ports_is_no_miscabling_when_one_is_missing():
    fleet = [report(number, 2) for number in range(8)]
    for number, host in enumerate(fleet):
        for rail, port in enumerate(host["ports"]):
            cable(port, f"tor{number // 2}", 2 * number + rail)
    del fleet[3]["ports"][1]
    assert named(json.loads(compare(fleet, "-j"))) == [("missing-port", "", [("gpu3", "rail1")])]


@pytest.mark.parametrize("rails", [2, 4])
def test_a_cable_to_the_same_rails_leaf_in_another_rack_is_found(rails):
    fleet = [report(number, rails) for number in range(2 * HOSTS_PER_LEAF)]
    cable(fleet[3]["ports"][1], "leaf-1-1", 40)
    assert named(json.loads(compare(fleet, "-j"))) == [("wrong-leaf", "leaf-1-1", [("gpu3", "rail1")])]


@pytest.mark.parametrize("strayed", [8, 9])
def test_that_cable_is_found_in_a_rack_of_two(strayed):
    fleet = {number: report(number, 4) for number in (0, 1, 2, 8, 9)}
    cable(fleet[strayed]["ports"][2], "leaf-0-2", 40)
    assert named(json.loads(compare(fleet.values(), "-j"))) == [
        ("wrong-leaf", "leaf-0-2", [(f"gpu{strayed}", "rail2")])]


def test_the_one_host_that_has_heard_a_leaf_is_not_blamed_for_it():
    fleet = [report(number, 2) for number in (0, 1, 2, 3, *range(8, 16))]
    for host in fleet[:3]:
        host["ports"][1]["neighbors"], host["ports"][1]["pfc"]["peer"] = [], None
    said = compare(fleet)
    assert "wrong leaf" not in said and "gpu0 rail1: the switch's PFC not heard" in said


def test_a_warning_that_all_have_does_not_stand_out_but_an_error_does():
    fleet = [report(number, 1) for number in range(30)]
    for host in fleet:
        host["ports"][0]["findings"] = [FINDING]
    assert compare(fleet, status=0).endswith("share these warnings: ecn-off.\n")
    for host in fleet:
        host["findings"] = [{"id": "agent-stalled", "severity": "error"}]
    assert compare(fleet).splitlines()[0] == "gpu0 and 29 more hosts: error agent-stalled"


def test_a_host_is_not_blamed_for_having_been_up_for_longer():
    fleet = [report(number, 1) for number in range(6)]
    for host, (days, pauses) in zip(fleet, [(1, 2000)] * 4 + [(100, 200000), (100, 4000000)]):
        host["uptime_s"] = days * 86400
        host["ports"][0]["counters"][0]["total"] = pauses
    assert named(json.loads(compare(fleet, "-j"))) == [("pauses-received", "", [("gpu5", "rail0")])]


def addressed(subnet_of, hosts=16, heard=True):
    fleet = [report(number, 2) for number in range(hosts)]
    for number, host in enumerate(fleet):
        for rail, port in enumerate(host["ports"]):
            port["path"]["addresses"] = [{"address": subnet_of(number, rail)}]
            port["roce"]["rdma_device"] = f"mlx5_{rail}"
            port["path"]["gid_index"] = 3 + 2 * rail
            port["neighbors"] = port["neighbors"] * heard
    return fleet


PLANS = {
    "a subnet for each rail": lambda n, rail: f"10.{rail}.0.{n + 1}/24",
    "for each leaf": lambda n, rail: f"10.{rail}.{n // HOSTS_PER_LEAF}.{n + 1}/24",
    "IPv6": lambda n, rail: f"2001:db8:{rail}::{n + 1}/64",
    "one for all": lambda n, rail: f"10.0.{rail}.{n + 1}/16",
    "for each rack": lambda n, rail: f"10.{n // HOSTS_PER_LEAF}.{rail}.{n + 1}/16",
    "for each link": lambda n, rail: f"10.{rail}.0.{2 * n}/31",
}


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize("plan", PLANS)
def test_no_usual_plan_of_addresses_stands_out(plan, heard):
    compare(addressed(PLANS[plan], 11, heard), status=0)


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize("plan", list(PLANS)[:3])
def test_swapped_subnets_and_device_names_are_found(plan, heard):
    fleet = addressed(PLANS[plan], heard=heard)
    for number, part, key in (5, "roce", "rdma_device"), (6, "path", "addresses"), (7, "path", "gid_index"):
        one, two = (port[part] for port in fleet[number]["ports"])
        one[key], two[key] = two[key], one[key]
    assert named(json.loads(compare(fleet, "-j"))) == [
        (what, "", [(host, rail)])
        for what, host in [("gid-index", "gpu7"), ("rdma-name", "gpu5"), ("wrong-subnet", "gpu6")]
        for rail in ("rail0", "rail1")]


def test_a_host_alone_in_its_subnet_is_found():
    fleet = addressed(PLANS["for each leaf"])
    fleet[9]["ports"][1]["path"]["addresses"] = [{"address": "10.1.1.10/25"}]
    assert compare(fleet).splitlines()[:-1] == ["gpu9 rail1: subnet 10.1.1.0/25 (7 others: 10.1.1.0/24)"]


def released(one):
    return {"version": 1, "ports": [{k: v for k, v in port.items() if k not in ("role", "path")}
                                    for port in one["ports"]]}


def mixed_lines(fleet, prefix):
    texts = [[prefix % n + line for line in stream([one]).splitlines(True)] for n, one in enumerate(fleet)]
    return "".join(itertools.chain(*itertools.zip_longest(*texts, fillvalue="")))


FOUND = [("mtu", "", [("gpu1", "rail0")])]


@pytest.mark.parametrize("text", [
    lambda fleet: mixed_lines(map(released, fleet), "gpu%d: "), lambda fleet: mixed_lines(fleet, " %d: "),
    lambda fleet: "".join(map(json.dumps, fleet)), lambda fleet: "Welcome!\n" + stream(fleet)],
    ids=["pdsh", "srun", "one line", "a banner"])
def test_one_stream_may_hold_all_hosts(text):
    assert named(json.loads(run(DCBCTL, "-j", "compare", "-", input=text(odd_fleet()),
                                status=1).stdout)) == FOUND


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_released_versions_output_goes_by_its_files_name(folder, encoding, newline):
    for number, one in enumerate(odd_fleet()):
        (folder / f"gpu{number}.json").write_text(stream([released(one) if number else one]), encoding,
                                                  newline=newline)
    for paths in ([folder], sorted(folder.iterdir())):
        result = json.loads(run(DCBCTL, "-j", "compare", *paths, status=1).stdout)
        assert (named(result), result["unreadable"]) == (FOUND, [])


def test_what_is_no_report_is_named_and_counted(folder):
    whole = stream([report(0, 1)])
    bad = {"cut": (whole[:900], "cut short"), "empty": ("", "empty"), "list": ("[1]", "no JSON"),
           "refusal": ('{"version": 1, "error": {"message": "busy\\u001b"}}', "an error: busy\\x1b"),
           "stderr": ("dcbctl: cannot reach dcbxd\n", "cannot reach dcbxd"),
           "check": ('{"ports": [{"name": "a"}]}', "another command"), "comma": ('{"a": 1,}', "damaged"),
           "later": (whole.replace('"version": 1', '"version": 2'), "version 2"),
           "retyped": (whole.replace('"findings": []', '"findings": 5'), "list of findings"),
           "ansible": ('{"msg": "no route to host", "unreachable": true}', "no route to host")}
    for name, (text, _) in bad.items():
        (folder / name).write_text(text)
    (folder / "good").write_text(whole)
    result = json.loads(run(DCBCTL, "-j", "compare", folder, folder / "none", status=1).stdout)
    problems = {row["source"].split("/")[-1]: row["problem"] for row in result["unreadable"]}
    assert result["hosts"] == 1 and problems.pop("none") == "No such file or directory"
    assert {name: bad[name][1] in problem for name, problem in problems.items()} == dict.fromkeys(bad, True)
    assert run(DCBCTL, "compare", folder, status=1).stdout.endswith("and 10 inputs could not be read.\n")


def test_in_a_stream_a_failed_host_costs_no_other():
    first, second = (stream([report(number, 1)]) for number in range(2))
    text = ("".join(first.splitlines(True)[:40]) + second + "gpu8: dcbctl: cannot reach dcbxd\n"
            "clush: gpu8: exited with exit code 3\npdsh@head: gpu9: ssh exited with exit code 255\n")
    result = json.loads(run(DCBCTL, "-j", "compare", "-", input=text, status=1).stdout)
    assert result["hosts"] == 1
    assert [row["source"] for row in result["unreadable"]] == ["standard input", "gpu8", "gpu9"]


def test_a_reports_text_stays_text():
    fleet = odd_fleet()
    fleet[1]["host"]["name"] = "gpu\x1b[2J\n1"
    assert compare(fleet).startswith("gpu\\x1b[2J\\n1 rail0: MTU 1500")
