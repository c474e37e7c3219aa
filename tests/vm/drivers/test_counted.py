"""Pauses and discards under each vendor's names, at the speeds that the cards have."""
import json
import os
import pathlib
import re
import subprocess
import time

import pytest

import frames as f
from harness import ROOT, becomes, finding_ids, run, stays, until
from host import give_address

# The NIC, and its RDMA driver.
VENDORS = {"nvidia": ("mlx5", "mlx5"), "thor": ("bnxt thor", "bnxt"), "intel": ("ice", "irdma")}
LONGEST_PAUSE_BITS = 65535 * 512


@pytest.fixture
def counted(realnic, rdma, switch_on, daemon):
    def make(vendor, policy="profile = roce", offer=f.roce_offer(), rdma_model=None):
        card = realnic(VENDORS[vendor][0])
        device = rdma(rdma_model or VENDORS[vendor][1])
        give_address()
        switch_on("sw0", interval=2).offer(*offer)
        host = daemon('port "nic0" { %s }' % policy)
        host.ctl("wait")
        time.sleep(11)
        return card, device, host
    return make


def level(host, name):
    return next((x["severity"] for x in host.port()["findings"] if x["id"] == name), None)


def stop_for_good(card, speed):
    """A stalled switch renews its longest pause when half of it has passed."""
    card.set(pause_rate=2 * speed * 10**6 // LONGEST_PAUSE_BITS, pause_us_rate=10**6)


@pytest.mark.slow
@pytest.mark.parametrize("vendor", VENDORS)
def test_a_stopped_priority_is_a_storm_at_each_speed(counted, vendor):
    card, _, host = counted(vendor)
    for speed in (25000, 100000, 400000):
        card.set(speed=speed)
        becomes(lambda: host.port()["path"]["speed_mbit"], speed)
        stop_for_good(card, speed)
        becomes(lambda: level(host, "pause-storm"), "error", 11)
        card.set(pause_rate=0, pause_us_rate=0)
        becomes(lambda: level(host, "pause-storm"), None)


@pytest.mark.slow
@pytest.mark.parametrize("vendor", VENDORS)
def test_a_link_that_global_pause_has_stopped_is_a_storm(counted, vendor):
    card, _, host = counted(vendor, "profile = roce-lossy  pfc { global-pause = on }", ())
    stop_for_good(card, 100000)
    becomes(lambda: level(host, "pause-storm"), "error", 11)
    assert "on all priorities" in host.ctl("check", status=1).stdout
    assert re.search(
        r'pauses_received_total\{port="nic0",priority="global"\} [1-9]', host.ctl("metrics").stdout)


@pytest.mark.slow
def test_short_pauses_that_are_ended_again_are_no_storm(counted):
    card, _, host = counted("intel")
    card.set(pause_rate=3500, resume_rate=3500)
    stays(lambda: (level(host, "pause-storm"), level(host, "back-pressure")), (None, None), 21)


def test_broadcoms_discards_are_placed_by_their_queue_and_its_bytes_counted_once(counted):
    card, _, host = counted("thor")
    card.set(discard_priority=0, discards=500)
    stays(lambda: level(host, "lossless-discards"), None, 7)
    sent = sum(row["total"] for row in host.port()["counters"] if row["name"] == "sent_bytes")
    assert 0 < sent <= card.number("statistics/tx_bytes") + 60 * card.number("statistics/tx_packets")
    run("/usr/bin/python3", "-c",
        "import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.setsockopt(0, 1, 106);"
        "s.setsockopt(1, socket.SO_BROADCAST, 1); s.sendto(b'', ('10.9.0.255', 9))")
    time.sleep(6)
    card.set(discard_priority=3, discards=500)
    becomes(lambda: level(host, "lossless-discards"), "error")


@pytest.mark.slow
def test_intels_discards_beside_rdma_traffic_are_a_warning(counted):
    card, device, host = counted("intel")
    card.set(discards=500)
    stays(lambda: level(host, "lossless-discards"), None, 6)
    subprocess.run(
        f"echo 500 >{card.path('sim/discards')}; echo RxUDP 9000 >{device.folder}/sim/count", shell=True)
    becomes(lambda: level(host, "lossless-discards"), "warning")


def test_broadcoms_own_driver_counts_under_nvidias_names(counted):
    card, device, host = counted("thor", rdma_model="brcm")
    device.set("sim/count", "local_ack_timeout_err 900")
    card.set(pause_rate=200)
    until(lambda: {"retransmissions", "pauses-without-cnp"} <= set(finding_ids(host.port())))
    assert "dcbxd_cnp_sent_total" in host.ctl("metrics").stdout


def test_what_has_just_happened_is_in_the_counters_at_once(counted, folder):
    card, _, host = counted("nvidia")
    saved = json.loads(host.ctl("--json", "counters").stdout)
    saved["ports"] += [{**saved["ports"][0], "name": f"other{n}"} for n in range(200)]
    (folder / "before").write_text(json.dumps(saved, indent=2))
    assert (folder / "before").stat().st_size > 2**20
    card.set(discard_priority=0, discards=40)
    done = host.ctl("counters", "nic0", "--since", folder / "before")
    assert re.search(r"discards +0 +40\n", done.stdout) and not done.stderr


# Where each file's names must stand: in a module, or in the source of a driver that Debian does not build.
DRIVERS = {"drivers/mlx5.c": "mlx5_core mlx5_ib", "drivers/bnxt.c": "bnxt_en bnxt_re/",
           "drivers/ice.c": "ice irdma",
           "drivers/i40e.c": "i40e", "drivers/ixgbe.c": "ixgbe", "drivers/mlx4.c": "mlx4_en",
           "drivers/qede.c": "qede",
           "drivers/hns3.c": "hisilicon/hns3/ hns/", "drivers/ionic.c": "pensando/ionic/",
           "statistics.c": "rdma_rxe"}
# ionic's RDMA driver came with Linux 6.18, and the counters of hns3's after 6.1.
NEWER = {"tx_rdma_cnp_pkts", "rx_rdma_cnp_pkts", "rx_rdma_ecn_pkts", "tx_cnp_pkt", "rx_cnp_pkt"}


def strings_of(driver):
    if driver.endswith("/"):
        files = pathlib.Path(os.environ["RIG_SOURCE"], driver).rglob("*.[ch]")
        return {word for path in files for word in re.findall(r"\w+", path.read_text())}
    path = run("modprobe", "-D", driver).stdout.splitlines()[-1].split()[1]
    data = subprocess.check_output(
        ["xz", "-dcf", path]) if path.endswith(".xz") else pathlib.Path(path).read_bytes()
    return {text.decode() for text in data.split(b"\0") if 3 < len(text) < 40 and text.isascii()}


@pytest.mark.slow
def test_each_counters_name_is_one_that_the_kernels_driver_has():
    files = [*(ROOT / "src/core/drivers").glob("*.c"), ROOT / "src/kernel/statistics.c"]
    names = {path: re.findall(r'\{ "([^"]+)",\s+COUNTER_', path.read_text()) for path in files}
    missing = []
    for path, listed in names.items():
        key = path.name if path.parent.name == "kernel" else f"drivers/{path.name}"
        if not listed:
            continue
        known = NEWER.union(*map(strings_of, DRIVERS[key].split()))
        # mlx5 fills "global" or "prio3" in for %s, and i40e has its prefix "port." in the format.
        known |= {re.sub("%[du]", "3", text).replace("%s", part) for text in known if "%" in text
                  for part in ("global", "prio3")}
        missing += [(key, name) for name in listed if re.sub("[#@]", "3", name) not in known]
    assert not missing and sum(map(len, names.values())) > 80
