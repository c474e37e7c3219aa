"""A RoCE host in the VM, read from outside, and the sample policies for it."""
import json
import pathlib

from harness import ROOT, sh


def example(name):
    return (ROOT / "conf/examples" / f"{name}.conf").read_text()


def ecn(card):
    return [[p for p in range(8) if card.number(f"ecn/{side}/enable/{p}")] for side in ("roce_np", "roce_rp")]


def mtu_of(name):
    return int(pathlib.Path("/sys/class/net", name, "mtu").read_text())


def pause(card):
    lines = sh(f"ethtool -a {card.name}").splitlines()
    return [line.split()[-1] for line in lines if line[:2] in ("RX", "TX")]


def egress_map(vlan):
    info = json.loads(sh(f"ip -d -j link show {vlan}"))[0]["linkinfo"]["info_data"]
    return [(entry["from"], entry["to"]) for entry in info.get("egress_qos", [])]


def tos(device):
    """Until the daemon has written it, the folder only appears while the daemon reads."""
    try:
        return int(pathlib.Path(f"/sys/kernel/config/rdma_cm/{device}/ports/1/default_roce_tos").read_text())
    except OSError:
        return None
