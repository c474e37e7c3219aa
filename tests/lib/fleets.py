"""Made-up fleets: one real report of a port, copied for each rail of each host."""
import copy
import functools
import json
import pathlib
import tempfile

import frames as f
from harness import replay

HOSTS_PER_LEAF = 8


@functools.cache
def real_port():
    with tempfile.TemporaryDirectory() as name:
        capture, policy = pathlib.Path(name, "capture"), pathlib.Path(name, "policy")
        capture.write_bytes(f.pcap([(0, f.lldp(f.name("leaf"), f.frame_size(9216), *f.roce_offer()))]))
        policy.write_text('port "*" { profile = roce  mtu = 9000 }')
        port = replay(capture, "-c", policy, "--driver", "mlx5_core")["ports"][0]
    shown = ("label", "chassis_id", "port_id", "ttl", "source", "vlan_tag", "system_name", "port_description",
             "dialects", "max_frame_size")
    port["neighbors"] = [{key: port["neighbors"][0][key] for key in shown}]
    port["nic"]["settings"] = {"mtu": 9000, "tos": 106, "cnp-dscp": 48}
    port["path"] = {"speed_mbit": 400000, "firmware_version": "28.39.1002", "driver_version": "24.10",
                    "iommu": "identity", "pcie_narrowest": {"width": 16, "gt_per_second": 32.0},
                    "pcie_settings": {"acs": False, "max_read_request": 4096, "relaxed_ordering": True}}
    port["counters"] = [{"name": name, "priority": 3, "total": 0, "rate": 0.0}
                        for name in ("pauses_received", "pauses_sent", "discards", "rdma_retransmissions")]
    return {**port, "mtu": 9000}


def cable(port, leaf, place):
    port["neighbors"][0].update(system_name=leaf, chassis_id=f"chassis of {leaf}", port_id=f"swp{place}")


def report(number, rails=8, role="compute"):
    ports = [copy.deepcopy(real_port()) for _ in range(rails)]
    for rail, port in enumerate(ports):
        port.update(name=f"rail{rail}", role=role,
                    mac=f"02:00:00:{number >> 8:02x}:{number & 255:02x}:{rail:02x}")
        cable(port, f"leaf-{number // HOSTS_PER_LEAF}-{rail}", number % HOSTS_PER_LEAF)
    return {"version": 1, "ports": ports, "host": {"name": f"gpu{number}", "version": "0.1.0"},
            "findings": []}


def odd_fleet():
    fleet = [report(number, 1) for number in range(3)]
    fleet[1]["ports"][0]["mtu"] = 1500
    return fleet


def pretty(one):
    """As dcbctl prints it."""
    return json.dumps(one, indent=2) + "\n"


def named(result):
    """Each difference as what differs, the switch that is blamed, and the ports."""
    return sorted((x["what"], x["switch"] or "", sorted((p["host"], p["port"]) for p in x["ports"]))
                  for x in result["differences"])
