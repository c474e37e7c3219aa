"""Every capture replays to the right values and to its expected text, and agrees with tshark."""
import os
import pathlib

import pytest

import dissect
import frames as f
from harness import entries, replay
from scenarios import PCAPS, SCENARIOS, index

EXTRA = os.environ.get("DCBXD_EXTRA_CAPTURES")
RECORDED = sorted(PCAPS.glob("lldpad/*.pcap"))
PUBLIC = sorted(pathlib.Path(EXTRA).glob("*.pcap*")) if EXTRA else []
# tshark is no judge of these: it reads a kept FCS as a TLV, and keeps a truncated frame.
BUILT = [s.path for s in SCENARIOS if s.name not in ("kept-fcs", "truncated-tlv", "hostile-text",
                                                     "ageout")]


def adopted(feature, key):
    return feature["operational"][key] if feature["source"] == "peer" else None


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda s: s.name)
def test_a_capture_ends_as_it_should(scenario):
    assert scenario.path.read_bytes() == f.pcap(scenario.frames)
    port, = replay(scenario.path, *scenario.args)["ports"]
    assert (port["state"], port["dialect"]) == (scenario.state, scenario.dialect)
    assert adopted(port["pfc"], "priorities") == scenario.pfc
    assert adopted(port["ets"], "tc_bw") == (scenario.shares and f.eight(scenario.shares))
    assert entries(port["app"]["operational"]) == sorted(scenario.app)
    text = scenario.output()
    assert text == scenario.path.with_suffix(".txt").read_text()
    assert max(map(len, text.splitlines())) <= 80


def test_the_index_lists_every_capture():
    assert (PCAPS / "README.md").read_text() == index()
    assert sorted(PCAPS.glob("*.pcap")) == sorted(s.path for s in SCENARIOS)


@pytest.mark.parametrize("path", BUILT + RECORDED + PUBLIC, ids=lambda p: p.name)
def test_each_stations_last_frame_reads_as_tshark_reads_it(path):
    expected = dissect.last_frames(path)
    ports = {port["name"]: port for port in replay(path)["ports"]}
    assert sorted(ports) == sorted(expected)
    for name, said in expected.items():
        if not ports[name]["neighbors"]:
            assert said["ttl"] == 0 or ports[name]["lldp"]["ageouts"]
            continue
        ours = ports[name]["neighbors"][0]
        tables = {key: ours[key] and {column: ours[key][column] for column in said[key]}
                  for key in ("ets", "ets_recommendation")}
        pfc, groups = [(ours["cee"] or {}).get(key) for key in ("pfc", "groups")]
        assert said.pop("cee_pfc") == (pfc and pfc["priorities"])
        assert said.pop("cee_groups") == (groups and {k: groups[k] for k in ("pgid", "percent")})
        assert said == {"ttl": ours["ttl"], "system_name": ours["system_name"], **tables,
                        "pfc": ours["pfc"] and ours["pfc"]["priorities"],
                        "app": entries(ours["app"])}


@pytest.mark.parametrize("path", [p for p in PUBLIC if p.name.startswith("cumulus")] +
                         [PCAPS / "cumulus.pcap"], ids=lambda p: p.name)
def test_cumulus_ends_with_its_roce_settings_in_the_nic(path):
    """As reported in:
    https://github.com/intel/openlldp/pull/130
    """
    port, = replay(path)["ports"]
    assert port["pfc"]["nic"]["priorities"] == [3]
    assert port["ets"]["nic"]["tc_bw"] == [48, 0, 0, 50, 0, 2, 0, 0]
    assert entries(port["app"]["nic"]) == [("udp", 4791, 3)]


@pytest.mark.parametrize("path", [p for p in PUBLIC if p.name.startswith("dell")] +
                         [PCAPS / "dell-alternating.pcap"], ids=lambda p: p.name)
def test_a_switch_that_alternates_causes_one_round_of_writes(path):
    port, = replay(path, "--driver", "ice")["ports"]
    assert (port["nic"]["rounds"], port["dialect"]) == (1, "ieee")


def test_both_dialects_are_shown_as_received():
    """As reported in:
    https://github.com/Azure/AzureLocal-Supportability/pull/297
    """
    port, = replay(PCAPS / "nexus-9000-both.pcap")["ports"]
    assert port["neighbors"][0]["dialects"] == ["ieee", "cee"]


@pytest.mark.parametrize("name", ["cee", "ieee"])
def test_playing_lldpads_host_ends_where_lldpad_did(name):
    port, = replay(PCAPS / f"lldpad/{name}-willing-host-nonwilling-switch.pcap",
                   "--as", "02:00:00:01:00:00")["ports"]
    assert (port["state"], port["dialect"], port["pfc"]["nic"]["priorities"]) == ("agreed", name, [3])
    assert port["ets"]["nic"]["tc_bw"][:3] == [10, 80, 10]
    assert port["ets"]["nic"]["prio_tc"] == [0, 0, 0, 1, 0, 0, 2, 0]
    assert {"cee": ("ethertype", 0x8906, 3), "ieee": ("udp", 4791, 3)}[name] in entries(port["app"]["nic"])
