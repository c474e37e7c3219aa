"""Hosts that are as their policy says pass check --fail-on error, however they are set up."""
import json
import shutil
import signal

import pytest

import frames as f
from harness import becomes, sh, stays, until
from host import brief

EXPECT = 'role = compute  expect { ports = 1  speed = 100G  peer = "leaf*" }'
OFFER = f.roce_offer()
UNTAGGED = "ip address add 10.0.0.2/24 dev nic0"
TAGGED = "modprobe 8021q; ip link add link nic0 name v3 up type vlan id 3; ip address add 10.0.0.2/24 dev v3"
BY_HAND = UNTAGGED + "; dcb app add dev nic0 dscp-prio 26:3; dcb pfc set dev nic0 prio-pfc 3:on"

# The NIC, the RDMA device, the policy, the switch's TLVs, and what else sets the host up.
SET_UPS = {
    "a leaf without DCBX": ("mlx5", "mlx5", "profile = roce  willing = false", [], UNTAGGED),
    "lossy on purpose": ("mlx5", "mlx5", "profile = roce-lossy", [f.pfc()], UNTAGGED),
    "PCP on a VLAN": ("mlx5", "mlx5", "profile = roce  roce { trust = pcp }",
                      [*OFFER[:3], f.app((f.UDP, 4791, 3))], TAGGED),
    "NVIDIA with OFED": ("mlx5", "ofed", "profile = roce-training  roce { force-tos = true }", OFFER,
                         UNTAGGED),
    "Broadcom": ("bnxt", "brcm", "profile = roce", OFFER, UNTAGGED),
    "Intel": ("ice", "intel", "profile = roce", OFFER, TAGGED),
    "AMD Pollara": ("ionic", "ionic", "profile = roce", OFFER, UNTAGGED),
    "a driver that is not known": ("unknown", "plain", "profile = roce", OFFER, UNTAGGED),
    "observing": ("mlx5", None, "observe = true", [f.pfc(3), f.app((f.DSCP, 26, 3))], BY_HAND),
}


def assert_passes(host):
    host.ctl("wait", "--timeout", "60")
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")
    stays(lambda: brief(host, "--fail-on", "error"), "ok", 2)


@pytest.mark.parametrize("model, device, policy, tlvs, commands", SET_UPS.values(), ids=SET_UPS)
def test_a_healthy_host_passes(nic, rdma, switch_on, daemon, model, device, policy, tlvs, commands):
    nic(model)
    sh(commands)
    if device:
        rdma(device)
    switch_on("sw0").offer(*tlvs)
    assert_passes(daemon(f'port "nic0" {{ {policy}  {EXPECT} }}'))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["NVIDIA with OFED", "lossy on purpose", "a leaf without DCBX"])
def test_planned_work_leaves_no_fault_behind(nic, rdma, switch_on, daemon, name):
    def plug():
        sh(commands)
        switch = switch_on("sw0", interval=30)
        switch.offer(*tlvs)
        return rdma(device), switch

    model, device, policy, tlvs, commands = SET_UPS[name]
    card = nic(model)
    roce, switch = plug()
    host = daemon(f'port "nic0" {{ {policy}  {EXPECT} }}')
    assert_passes(host)

    # A switch that reboots says goodbye, and speaks plain LLDP before it has loaded its settings.
    switch.send(f.lldp(ttl=0))
    switch.say(None)
    card.set(cable=0)
    until(lambda: "nic0:link-down" in brief(host, "--fail-on", "error"))
    card.set(cable=1)
    until(lambda: host.port()["link"] == "up")
    switch.offer()
    until(lambda: host.port()["neighbors"])
    switch.offer(*tlvs)
    assert_passes(host)

    switch.close()
    roce.remove()
    card.unload()
    until(lambda: "port-missing" in brief(host, "--fail-on", "error"))
    card.load()
    plug()
    assert_passes(host)
    host.restart(signal.SIGKILL)
    assert brief(host, "--fail-on", "error") == "ok"


@pytest.mark.parametrize("policy", ["profile = roce", pytest.param("observe = true", marks=pytest.mark.slow)])
def test_a_switch_that_has_withdrawn_pfc_fails_a_host_through_its_reboots(nic, switch_on, daemon, policy):
    def reboot():
        host.stop()
        shutil.rmtree(host.state_dir)
        host.start()
        until(lambda: host.port()["neighbors"])

    card, switch = nic("mlx5"), switch_on("sw0")
    sh(BY_HAND)
    until(card.carrier)
    switch.offer(*OFFER)
    host = daemon(f'port "nic0" {{ {policy} }}')
    until(lambda: host.port()["pfc"]["peer"] and host.port()["settled"])
    switch.offer()
    until(lambda: "pfc-withdrawn" in host.findings())
    reboot()
    until(lambda: "nic0:pfc-withdrawn" in brief(host, "--fail-on", "error"))
    host.ctl("clear", "nic0")
    assert "pfc-withdrawn" not in host.findings()
    until(lambda: host.port()["settled"], 40)
    reboot()
    stays(lambda: "pfc-withdrawn" in host.findings(), False, 7)


def test_a_healthy_host_on_a_cee_switch_passes(nic, rdma, switch_on, daemon):
    nic("mlx5")
    sh(UNTAGGED)
    rdma("mlx5")
    switch_on("sw0").offer_cee(f.cee_groups([0, 0, 0, 1, 0, 0, 0, 0], [20, 80]), f.cee_pfc(3))
    assert_passes(daemon('port "nic0" { profile = roce  expect { speed = 100G } }'))


def test_a_healthy_bond_passes(nic, rdma, switch_on, daemon, cleanup):
    sh("modprobe bonding max_bonds=0; ip link add b0 up type bond mode active-backup miimon 100"
       "; ip address add 10.0.0.2/24 dev b0")
    cleanup.callback(sh, "ip link del b0")
    for n in range(2):
        nic("mlx5", f"nic{n}", f"sw{n}")
        sh(f"ip link set nic{n} down; ip link set nic{n} master b0")
        rdma("mlx5", f"nic{n}", f"roce{n}")
        switch_on(f"sw{n}").offer(*OFFER)
    assert_passes(daemon(f'port "b0" {{ profile = roce  {EXPECT} }}'))


def test_the_names_of_statistics_are_fetched_only_when_their_number_changes(bench):
    def discards():
        rows = host.ask(command="counters")["ports"][0]["counters"]
        return sum(row["total"] for row in rows if (row["name"], row["priority"]) == ("discards", 3))

    card, _, host = bench("mlx5", offer=[f.pfc(3)])
    card.set(stat_names=3000, discards=5)
    becomes(discards, 5)
    fetches = card.number("sim/name_fetches")
    card.set(discards=6)
    becomes(discards, 6)
    assert card.number("sim/name_fetches") == fetches
    card.set(stat_names=2000, discards=7)
    becomes(discards, 7)
    assert card.number("sim/name_fetches") == fetches + 1


def test_counters_since_gives_what_happened_during_a_job(bench, folder):
    def grown():
        port, = json.loads(host.ctl("-j", "counters", "--since", folder / "before").stdout)["ports"]
        return {(row["name"], row["priority"]): row["delta"] for row in port["counters"] if row["delta"]}

    card, _, host = bench("mlx5", offer=[f.pfc(3)])
    card.set(discards=100, firmware_version="28.39.1002")
    until(lambda: '"total": 100' in host.ctl("-j", "counters").stdout)
    (folder / "before").write_text(host.ctl("-j", "counters").stdout, encoding="utf-16")
    assert grown() == {}
    card.set(discards=107)
    becomes(lambda: (grown().get(("discards", 3)), {name for name, _ in grown()}), (7, {"discards"}))
    assert "is not the output of" in host.ctl("counters", "--since", host.config, status=1).stderr
    becomes(lambda: host.port()["path"]["firmware_version"], "28.39.1002")


def test_apply_all_makes_every_held_change_and_a_dry_run_none(nic, switch_on, daemon):
    def listed(*args):
        reply = json.loads(host.ctl("-j", "apply", *args).stdout)
        return {port["name"]: [write["item"] for write in port["writes"]][:1] for port in reply["ports"]}

    cards = [nic("mlx5", f"nic{n}", f"sw{n}") for n in range(2)]
    for card in cards:
        sh(f"dcb pfc set dev {card.name} prio-pfc 3:on")
        until(card.carrier)
        switch_on(card.far).offer(f.pfc(3))
    host = daemon('port "nic*" { disruptive = hold }')
    host.ctl("wait")
    host.reload('port "nic*" { disruptive = hold  mtu = 4200 }')
    becomes(lambda: listed("--all", "--dry-run"), {"nic0": ["mtu"], "nic1": ["mtu"]})
    stays(lambda: [card.number("mtu") for card in cards], [1500, 1500], 1)
    assert listed("--all") == {"nic0": ["mtu"], "nic1": ["mtu"]}
    becomes(lambda: [card.number("mtu") for card in cards], [4200, 4200])
    host.ctl("apply", status=2)
