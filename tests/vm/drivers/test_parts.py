"""The failing part is named: a PCIe link, the cable or the transceiver. ethtool judges the optics."""
import json
import re
import struct
import time

import pytest

import frames as f
from harness import becomes, finding_ids, run, stays, until
from host import give_address

GEN3, GEN4, GEN5 = (f"{speed}.0 GT/s PCIe" for speed in (8, 16, 32))
# The NIC, the two ports of the switch above it, and the root port.
NIC, DOWNSTREAM, UPSTREAM, ROOT_PORT = ".", "..", "../..", "../../.."


@pytest.fixture
def card(realnic, rdma, switch_on):
    made = realnic("mlx5")
    rdma("mlx5")
    give_address()
    made.switch = switch_on("sw0", interval=2)
    made.switch.offer(*f.roce_offer())
    return made


def start(daemon):
    host = daemon('port "nic0" { profile = roce  ignore = {ecn-unverified} }')
    becomes(host.state, "agreed")
    return host


def pci(card, device, **files):
    for name, value in files.items():
        (card.path("device").resolve() / device /
         name).write_bytes(value if isinstance(value, bytes) else value.encode())


def finding(host, name):
    return next((x for x in host.port()["findings"] if x["id"] == name), {})


@pytest.mark.slow
@pytest.mark.parametrize("speed, changes, level, words", [
    (200000, {UPSTREAM: {"current_link_width": "8"}}, "error",
     "bridge 0000:5e:02.0 above the NIC is x8 at 16 GT/s, although"),
    (100000, {UPSTREAM: {"current_link_width": "8"}}, "warning", "It carries 126 Gbit/s."),
    (200000, {NIC: {"max_link_speed": GEN5}}, None, ""),
    (400000, {NIC: {"max_link_speed": GEN5}}, "error", "It carries 252 Gbit/s, and the port runs at 400"),
    (200000, {DOWNSTREAM: {"current_link_width": "1"}, UPSTREAM: {"current_link_width": "1"}}, None, "")],
    ids=["a narrow uplink", "one that suffices", "a slot that suffices", "a slot that is too slow",
         "a hypervisor's bridges"])
def test_pcie_is_judged_up_to_the_root_by_what_the_port_needs(card, daemon, speed, changes, level, words):
    card.set(speed=speed)
    for device, files in changes.items():
        pci(card, device, **files)
    found = finding(start(daemon), "pcie-degraded")
    assert found.get("severity") == level and words in found.get("evidence", "")


@pytest.mark.slow
def test_errors_of_a_link_above_the_nic_are_found_while_they_grow(card, daemon):
    pci(card, ROOT_PORT, aer_dev_correctable="TOTAL_ERR_COR 5000")
    host = start(daemon)
    stays(lambda: finding(host, "pcie-errors"), {}, 11)
    pci(card, ROOT_PORT, aer_dev_correctable="TOTAL_ERR_COR 9000")
    assert "9000 corrected" in until(lambda: finding(host, "pcie-errors"), 60)["evidence"]


def config_space(control=0, acs=0):
    """Power management comes before PCI Express in the list, and AER before ACS in the extended one."""
    space = bytearray(512)
    space[0x34], space[0x40:0x42], space[0x60] = 0x40, (1, 0x60), 0x10
    struct.pack_into("<H", space, 0x68, control)
    struct.pack_into("<I", space, 0x100, 0x140 << 20 | 1)
    struct.pack_into("<IHH", space, 0x140, 0xd, 0x1f, acs)
    return bytes(space)


def test_show_has_the_settings_that_its_caller_may_read(card, daemon):
    pci(card, NIC, config=config_space(control=5 << 12 | 0x10), **{"iommu_group/type": "DMA-FQ"})
    pci(card, DOWNSTREAM, config=config_space(acs=0x1d))
    host = start(daemon)
    path = json.loads(host.ctl("--json", "show").stdout)["ports"][0]["path"]
    assert (path["iommu"], path["pcie_settings"]) == (
        "DMA-FQ", {"acs": True, "max_read_request": 4096, "relaxed_ordering": True})
    assert "ACS on" in host.ctl("show", "nic0").stdout
    plain = run("setpriv", "--bounding-set=-sys_admin", *host.ctl("show", "nic0").args).stdout
    assert "IOMMU DMA-FQ" in plain and "ACS" not in plain


@pytest.mark.slow
@pytest.mark.parametrize("state, substate, ethtool, words", [
    (4, 0, "No cable", "no cable is plugged in"), (0, 5,
                                                   "FEC mismatch during override",
                                                   "the ends have different FEC"),
    (9, 0, "Overheat", "has overheated")])
def test_a_dead_link_has_the_kernels_reason(card, daemon, state, substate, ethtool, words):
    host = start(daemon)
    until(card.carrier)
    time.sleep(6)
    card.set(link_state=state + 1, link_substate=substate, cable=0)
    assert ethtool in run("ethtool", "nic0").stdout
    until(lambda: words in finding(host, "link-down").get("evidence", ""))


def microwatts(*values):
    return b"".join(struct.pack("!H", value * 10) for value in values)


def module(form, received, celsius=40):
    """The memory of a module with alarms at 75 C and at 50 microwatts, and warnings at 70 and 100."""
    memory = bytearray(19 * 128)
    heat, light = struct.pack("!4h", *(256 * c for c in (75, -5, 70, 0))), microwatts(3000, 50, 2500, 100)
    now, sent = struct.pack("!h", 256 * celsius), microwatts(*[1000] * len(received))
    parts = {"sfp": {0: b"\x03\x04\x07", 92: b"\x68\x80", 94: b"\x08", 256: heat, 280: light, 288: light,
                     352: now, 358: sent,
                     360: microwatts(*received)},
             "qsfp": {0: b"\x11", 22: now, 34: microwatts(*received), 50: sent, 128: b"\x11", 220: b"\x0c",
                      512: heat,
                      560: light, 576: light},
             "cmis": {0: b"\x18\x40", 14: now, 85: b"\x02", 287: b"\x03\x07", 384: heat, 432: light,
                      448: light,
                      17 * 128 + 154: sent, 17 * 128 + 186: microwatts(*received)}}[form]
    for offset, octets in parts.items():
        memory[offset:offset + len(octets)] = octets
    return bytes(memory)


@pytest.mark.slow
@pytest.mark.parametrize("form, received, celsius, level, words", [
    ("sfp", [80], 40, "warning", "receives is -11.0 dBm, which is below its own warning limit of -10.0 dBm"),
    ("qsfp", [900, 900, 20, 900], 40, "error",
     "receives is -17.0 dBm, which is below its own alarm limit of -13.0 dBm"),
    ("cmis", [900] * 8, 78, "error", "temperature is 78.0 C, which is above its own alarm limit of 75.0 C"),
    ("cmis", [900] * 4 + [0] * 4, 40, None, "")], ids=["weak", "one lane", "hot", "unused lanes"])
def test_optics_are_held_to_the_modules_own_limits(card, daemon, form, received, celsius, level, words):
    card.path("sim/module").write_bytes(module(form, received, celsius))
    said = run("ethtool", "-m", "nic0").stdout
    assert f"{celsius}.00 degrees C" in said and re.search(r"rx power low alarm threshold.*0.0500 mW", said)
    host = start(daemon)
    optics = until(lambda: host.port()["path"]["optics"])
    assert f"{optics['received_light']['lowest']:.1f}" in [
        f"{float(x):.1f}" for x in re.findall(r"(-?[\d.]+) dBm", said)]
    found = finding(host, "optics-failing")
    assert found.get("severity") == level and words in found.get("evidence", "")
    host.restart(15)
    assert finding(host, "optics-failing") == found


@pytest.mark.slow
def test_optics_are_read_rarely_and_never_while_a_write_waits(card, daemon):
    card.path("sim/module").write_bytes(module("qsfp", [900] * 4))
    card.set(delay_ms=400, flap_ms=0)
    host = daemon('port "nic0" { profile = roce }')
    until(card.writes)
    while host.state() != "agreed":
        assert card.number("sim/module_reads") == 0
        time.sleep(0.5)
    until(lambda: host.port()["path"]["optics"])
    stays(lambda: card.number("sim/module_reads"), card.number("sim/module_reads"), 70)
    assert "optics-failing" not in finding_ids(host.port())
