"""The notes in a recording, written by hand as docs/formats.md describes them."""
import json

import pytest

import frames as f
from harness import replay

ADDRESS = "00:00:5e:00:53:02"
NIC = {"settings": {"mtu": 1500, "roce-mode": 2, "tos": 0}, "rdma": {"device": "roce0", "port": 1}}


def note(kind, **fields):
    header = bytes.fromhex(ADDRESS.replace(":", "") * 2 + "88b5")
    return header + json.dumps({"dcbxd": 1, "note": kind, **fields}).encode()


@pytest.mark.parametrize("unwritten, drifts", [(["tos"], 0), (["pfc", "unknown", 7], 1)])
def test_a_readback_before_the_daemons_own_write_is_no_drift(folder, unwritten, drifts):
    (folder / "policy").write_text('port "nic0" { marks { tos = 106 } }')
    (folder / "recording").write_bytes(f.pcap([
        (0, note("start", port="nic0", index=8, mac=ADDRESS, driver="ionic", up=True, mtu=1500, dcb=False,
                 nic={**NIC, "speed": 100000})),
        (40, note("nic", nic=NIC, unwritten=unwritten)),
        (45, note("end"))]))
    port, = replay(folder / "recording", "-c", folder / "policy")["ports"]
    assert (port["nic"]["drifts"], port["nic"]["writes"]) == (drifts, 1 + drifts)
