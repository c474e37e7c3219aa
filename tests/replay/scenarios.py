"""The library in pcaps/: frames of our own, after the shapes that vendors are known to send.

Run this file with DCBXD_BUILD set to write the captures, their expected output and the index.
"""
import dataclasses
import pathlib
import sys
import zlib

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

import frames as f  # noqa: E402
from harness import DCBCTL, ROOT, run  # noqa: E402

PCAPS = ROOT / "pcaps"
ROCE = [("udp", 4791, 3)]
CUMULUS = ([0, 0, 0, 3, 0, 0, 6, 0], [48, 0, 0, 50, 0, 2], [f.ETS, 0, 0, f.ETS, 0, f.ETS])


@dataclasses.dataclass
class Scenario:
    """`pfc`, `shares` and `app` are what must be in force at the end; None is "not adopted"."""
    name: str
    shows: str
    frames: list
    pfc: list = None
    shares: list = None
    app: list = ()
    state: str = "agreed"
    dialect: str = "ieee"
    args: list = ()
    status: int = 0

    @property
    def path(self):
        return PCAPS / f"{self.name}.pcap"

    def output(self):
        return run(DCBCTL, "replay", self.path, *self.args, status=self.status).stdout


def leaf(*tlvs, **options):
    return f.lldp(f.name("leaf1"), *tlvs, **options)


def once(*tlvs, **options):
    return [(0, leaf(*tlvs, **options))]


def with_fcs(frame):
    return frame + zlib.crc32(frame).to_bytes(4, "little")


def alternating():
    ieee = [f.ets_config(f.TABLE_40_60), f.ets_reco(f.TABLE_40_60), f.pfc(3)]
    cee = f.cee(f.cee_groups([0] * 8, [100]), f.cee_pfc(3))
    for start in (0, 60, 120):
        yield from ((start + n / 1000, leaf(*ieee[:n])) for n in range(4))
        yield from ((start + 30 + n / 1000, leaf(*ieee[n:])) for n in range(1, 4))
        yield start + 30.3, leaf(cee)
    yield 180, leaf(*ieee)


AS_HOST = ["--as", f.HOST]

SCENARIOS = [
    Scenario("cumulus", "two management addresses ahead of DCBX; a share for an unused class",
             once(f.management("192.0.2.1"), f.management("192.0.2.2"), f.pfc(3),
                  f.ets_config(CUMULUS), f.ets_reco(CUMULUS), f.app((f.UDP, 4791, 3))),
             [3], [48, 0, 0, 50, 0, 2], ROCE),
    Scenario("onyx-on-ice", "8 spills into a reserved bit; classes 0, 3, 6 fitted to ice",
             once(f.pfc(3), f.ets_config(f.TABLE_NVIDIA, 8), f.ets_reco(f.TABLE_NVIDIA, 8)),
             [3], [50, 0, 0, 50], args=["--driver", "ice"]),
    Scenario("juniper-class-7", "all in class 7 of 3 classes; reserved bits set; selector 4",
             once(f.ets_config(([7] * 8, [0] * 7 + [100], [0] * 7 + [f.ETS]), 0x3B),
                  f.ets_reco(([7] * 8, [0] * 7 + [100], [0] * 7 + [f.ETS]), 0x40),
                  f.pfc(first_octet=0x38), f.app((f.PORT | 0x18, 3260, 4))),
             [], [0] * 7 + [100], [("port", 3260, 4)]),
    Scenario("arista-configuration-only", "ETS Configuration without a Recommendation",
             once(f.pfc(3), f.ets_config(f.TABLE_40_60)), [3]),
    Scenario("huawei-class-15", "class 15 in an IEEE table",
             once(f.pfc(3), f.ets_reco(([0, 0, 0, 1, 0, 0, 15, 15], [50, 50], [f.ETS] * 2))),
             [3], [50, 50]),
    Scenario("dell-alternating", "IEEE and CEE by turns, a TLV per frame: one round of writes",
             list(alternating()), [3], [40, 60], args=["--driver", "ice"]),
    Scenario("nexus-9000-both", "both dialects in one frame; IEEE wins",
             once(f.cee(f.cee_pfc(4)), f.pfc(3)), [3]),
    Scenario("nexus-5000-cee", "tagged CEE in the order Control, PFC, Application, PG",
             once(f.cee(f.cee_pfc(3), f.cee_app((0, 0x8906, 3)),
                        f.cee_groups([0, 0, 0, 1, 0, 0, 0, 0], [50, 50])), tag=7 << 13 | 9),
             [3], [50, 50], [("ethertype", 0x8906, 3)], dialect="cee"),
    Scenario("juniper-cee-group-7", "CEE with every priority in group 7, and no PFC",
             once(f.cee(f.cee_groups([7] * 8, [0] * 7 + [100]))), None, [100], dialect="cee"),
    Scenario("cee-roce", "CEE with group 15 and RoCE entries",
             once(f.cee(f.cee_groups([0, 0, 0, 5, 0, 0, 15, 0], [40, 0, 0, 0, 0, 60]), f.cee_pfc(3),
                        f.cee_app((0, 0x8915, 3), (1, 4791, 3)))),
             [3], [40, 60], [("ethertype", 0x8915, 3), ("port", 4791, 3)], dialect="cee"),
    Scenario("chelsio-cee-willing", "a willing CEE NIC with the Error bit on Application",
             once(f.cee(f.cee_groups([15] * 8, [], f.ENABLE | f.WILLING),
                        f.cee_pfc(flags=f.ENABLE | f.WILLING),
                        f.cee_app((1, 3260, 4), flags=f.ENABLE | f.WILLING | f.ERROR))),
             dialect="cee", status=1),
    Scenario("cin", "the CIN dialect is reported, and not used",
             once(f.org(f.INTEL, 1, f.tlv(1, bytes(10)))), state="local", dialect=None, status=1),
    Scenario("qcn-and-app-vlan", "Congestion Notification and Application VLAN are not DCBX",
             once(f.org(f.DOT1, 8, b"\x28\x08"), f.org(f.DOT1, 16, bytes.fromhex("064189150643" "12b7"))),
             state="local", dialect=None, status=1),
    Scenario("pauses", "PFC and PAUSE frames among the LLDP",
             [*once(f.pfc(3)), (1, f.pause(f.SWITCH, {3: 65535})), (1, f.pause(f.SWITCH, {3: 0, 4: 9})),
              (2, f.pause(f.HOST, 100))], [3], status=1),
    Scenario("sonic-no-dcbx", "LLDP without DCBX", once(f.frame_size(9100)), state="local",
             dialect=None, status=1),
    Scenario("zero-source", "a source address of all zeros; an empty application table",
             once(f.pfc(4), f.app(), source="00:00:00:00:00:00"), [4]),
    Scenario("no-end", "no End TLV", once(f.pfc(3), end=False), [3]),
    Scenario("kept-fcs", "a frame check sequence, after End and in its place",
             [(0, with_fcs(leaf(f.pfc(4)))),
              (1, with_fcs(leaf(f.ets_reco(f.TABLE_40_60), f.pfc(3), end=False)))], [3], [40, 60]),
    Scenario("168-entries", "the largest application table",
             once(f.app(*[(f.TCP, 1000 + n, n % 8) for n in range(168)])),
             app=[("tcp", 1000 + n, n % 8) for n in range(168)], args=["--driver", "mlx5_core"]),
    Scenario("60-vlan-names", "PFC behind 60 VLAN names",
             once(*[f.vlan_name(100 + n, f"vlan{100 + n}") for n in range(60)], f.pfc(3)), [3]),
    Scenario("total-90", "ETS that totals 90 is refused, and PFC is taken",
             once(f.pfc(3), f.ets_reco(f.TABLE_TOTAL_90)), [3], state="refused", status=1),
    Scenario("truncated-tlv", "a frame that ends inside a TLV withdraws nothing",
             [*once(f.pfc(3)), (1, leaf(f.ets_reco(f.TABLE_40_60), end=False)[:-4])], [3]),
    Scenario("hostile-text", "control characters in a name",
             [(0, f.lldp(f.name(b"\x1b[2J\nleaf\xff"), f.pfc(3)))], [3]),
    Scenario("two-peers", "a second DCBX neighbour changes nothing",
             [*once(f.pfc(3)), (5, f.lldp(f.pfc(5), source=f.OTHER))], [3], state="conflict",
             args=AS_HOST, status=1),
    Scenario("ageout", "a peer ages out, and its values are kept",
             [*once(f.pfc(3), ttl=5), (60, f.lldp(source=f.HOST))], [3], state="held", args=AS_HOST,
             status=1),
    Scenario("changing-peer", "writes are limited and bounces stop, on mlx5",
             [(10 * n, leaf(f.pfc(n))) for n in range(8)], [7], state="pending",
             args=["--driver", "mlx5_core"], status=1),
]

INDEX = """# Captures

Frames built by `tests/replay/scenarios.py`, with documentation addresses. Those named after a vendor
copy the shape of its frames; none was recorded from its equipment. Each has its expected output from
`dcbctl replay` beside it.

| Capture | Options | Shows |
|---|---|---|
%s
`lldpad/` holds two-sided exchanges recorded between two lldpad daemons on a veth.
"""


def index():
    return INDEX % "".join(f"| `{s.name}` | {' '.join(s.args)} | {s.shows} |\n" for s in SCENARIOS)


if __name__ == "__main__":
    for scenario in SCENARIOS:
        scenario.path.write_bytes(f.pcap(scenario.frames))
        scenario.path.with_suffix(".txt").write_text(scenario.output())
    (PCAPS / "README.md").write_text(index())
