"""Writes that would make the kernel delete routes, nexthop objects, addresses or neighbour entries."""
import json
import re
import signal
import socket
import subprocess
import time

import pytest

import frames as f
from harness import becomes, run, sh, stays, until

ADDRESS = "ip address add 192.0.2.1/24 dev nic0"
NEXTHOP = "ip nexthop add id 1 via 192.0.2.2 dev nic0"
VIA = "via 192.0.2.2 dev nic0"
ROUTE = f"ip route add 198.51.100.0/24 {VIA}"
IPV6 = "ip address add 2001:db8::1/64 dev nic0 nodad"
NEIGHBOR = "ip neighbour replace %s lladdr 02:00:00:00:00:09 dev %s"
PROXY = "ip neighbour replace proxy %s dev %s"
SHARES = [f.ets_reco(([0, 0, 0, 1, 0, 0, 0, 0], [share, 100 - share], [2, 2])) for share in (50, 40)]


def tables():
    """All that the kernel has, without what changes by itself."""
    script = "for family in -4 -6; do ip -j -d $family route show table all; done; ip -j -d nexthop"
    script += "; ip -j neighbour show nud permanent; ip -j neighbour show proxy"
    script += "; ip -j neighbour show nud noarp to 192.0.2.9"
    rows = [row for line in sh(script).splitlines() for row in json.loads(line)]
    rows += [{"dev": link["ifname"], **address} for link in json.loads(sh("ip -j address"))
             for address in link["addr_info"] if address.get("protocol") != "kernel_ll"]
    return sorted(re.sub(r'"(expires|\w+_life_time)": \d+|, "tentative": true', "", json.dumps(row))
                  for row in rows
                  if row.get("protocol") != "kernel" and "ff:fe" not in row.get("local", ""))


def dry_run(host, policy):
    """What the writes that this policy asks for would cost."""
    host.config.write_text('port "nic0" { willing = false  %s }' % policy)
    port, = json.loads(host.ctl("reload", "--dry-run", "-j").stdout)["ports"]
    assert port["writes"]
    return " ".join({write.get("loses") or "" for write in port["writes"]}).strip()


def assert_held(card, host, writes, *named):
    before = tables()
    until(lambda: card.writes() != writes or "change-pending" in host.findings())
    stays(card.writes, writes, 1)
    loses = json.dumps(json.loads(host.ctl("apply", "nic0", "--dry-run", "-j").stdout))
    assert all(name in loses for name in named) and tables() == before


def restoring_line(host):
    return next((found["command"] for found in host.port()["findings"] if found["id"] == "routes-lost"), None)


def apply(card, host):
    host.ctl("apply", "nic0")
    until(lambda: host.state() == "agreed" and card.path("operstate").read_text() == "up\n")
    return until(lambda: restoring_line(host))


@pytest.fixture
def other(cleanup):
    """A device that has nothing to do with the port. Whatever else a test adds in group 7 goes too."""
    sh("modprobe -a 8021q macvlan ipvlan bridge veth; modprobe bonding max_bonds=0"
       "; ip link add other up group 7 type veth peer name far; ip link set far up"
       "; ip address add 203.0.113.1/24 dev other; ip address add 2001:db8:f::1/64 dev other nodad")
    cleanup.callback(sh, "ip link del group 7")


@pytest.fixture
def pod(cleanup):
    sh("ip netns add pod")
    cleanup.callback(sh, "ip netns del pod")


@pytest.fixture
def ice_with(bench):
    """A port on which a change of one share waits, since it would cost what the commands have added."""
    def make(commands, *named):
        card, switch, host = bench("ice", "disruptive = allow", [f.pfc(3), SHARES[0]])
        sh(f"{ADDRESS}; {commands}")
        before, writes = tables(), card.writes()
        switch.offer(f.pfc(3), SHARES[1])
        assert_held(card, host, writes, *named)
        return card, host, before
    return make


def test_a_static_route_and_an_ipv6_address_hold_a_share_and_the_printed_line_restores_them(ice_with):
    card, host, before = ice_with(f"{ROUTE}; {IPV6}", "198.51.100.0/24", "2001:db8::1/64")
    line = apply(card, host)
    assert line.startswith("ip ") and tables() != before
    host.restart(signal.SIGKILL)
    becomes(lambda: restoring_line(host), line)
    sh(ROUTE)
    becomes(lambda: restoring_line(host), "ip -6 address add 2001:db8::1/64 dev nic0 nodad")
    run("bash", "-c", restoring_line(host))
    becomes(lambda: (restoring_line(host), [*host.state_dir.glob("*.routes")]), (None, []))
    assert tables() == before


@pytest.mark.slow
def test_permanent_neighbours_hold_a_share_and_the_printed_line_restores_them(ice_with):
    card, host, before = ice_with(
        f"{NEIGHBOR % ('192.0.2.9', 'nic0')}; {NEIGHBOR % ('fe80::9', 'nic0')} router",
        "the permanent neighbour entry for 192.0.2.9 (and 1 more)")
    line = apply(card, host)
    assert tables() != before
    host.restart(signal.SIGKILL)
    becomes(lambda: restoring_line(host), line)
    run("bash", "-c", line)
    becomes(lambda: (restoring_line(host), tables()), (None, before))
    host.restart(signal.SIGKILL)
    close = "ets { class 0 { bandwidth = 100 } }"
    assert "192.0.2.9" in dry_run(host, close)
    sh(f"ip neighbour del fe80::9 dev nic0; {NEIGHBOR % ('192.0.2.9', 'nic0')} nud stale")
    becomes(lambda: dry_run(host, close), "")


@pytest.mark.slow
def test_proxy_and_noarp_entries_hold_a_share_and_the_printed_line_restores_them(ice_with):
    """The kernel sends no event for a proxy entry."""
    card, host, before = ice_with(
        f"{PROXY % ('192.0.2.9', 'nic0')}; {PROXY % ('2001:db8::9', 'nic0')} router"
        f"; {NEIGHBOR % ('192.0.2.9', 'nic0')} nud noarp",
        "the proxy or noarp neighbour entry for 192.0.2.9 (and 2 more)")
    line = apply(card, host)
    assert tables() != before and line.count("ip ") == 3
    run("bash", "-c", line)
    assert tables() == before
    becomes(lambda: "routes-lost" in host.ctl("check", status=None).stdout, False)


@pytest.mark.slow
def test_a_change_waits_for_a_proxy_entry_until_that_is_deleted(ice_with):
    card, _, _ = ice_with(PROXY % ("192.0.2.9", "nic0"), "192.0.2.9")
    sh("ip neighbour del proxy 192.0.2.9 dev nic0")
    becomes(lambda: card.shares()[:2], [40, 60], 70)


@pytest.mark.slow
def test_the_kernels_own_noarp_entries_are_no_loss(nic, daemon):
    nic("ice")
    sh(f"{ADDRESS}; ip link set nic0 arp off")
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"nic0")
        for address in ("192.0.2.8", "224.0.0.9", "255.255.255.255"):
            sender.sendto(b"", (address, 9))
    assert sh("ip -4 neighbour show nud noarp dev nic0").count("NOARP") == 3
    host = daemon('port "nic0" { observe = true }')
    assert not dry_run(host, EFFECTS["close"][0])
    sh(NEIGHBOR % ("192.0.2.9", "nic0") + " nud noarp")
    assert dry_run(host, EFFECTS["close"][0]).endswith("192.0.2.9")


def test_two_halves_of_a_default_route_hold_a_change_until_they_are_gone(ice_with):
    card, _, _ = ice_with(f"ip route add 0.0.0.0/1 {VIA}; ip route add 128.0.0.0/1 {VIA}",
                          "0.0.0.0/1 (and 1 more)")
    # They go with the address, and the kernel does not say so.
    sh("ip address flush dev nic0")
    becomes(lambda: card.shares()[:2], [40, 60])


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["", "disruptive = hold"])
def test_a_route_that_comes_before_the_first_offer_holds_it(nic, switch_on, daemon, policy):
    card = nic("ice")
    host = daemon('port "nic0" { profile = roce  %s }' % policy)
    becomes(lambda: (card.pfc(), card.carrier(), host.ask(command="check")["ports"][0]["settled"]),
            ([3], 1, True), timeout=60)
    sh(f"{ADDRESS}; {ROUTE}")
    writes = card.writes()
    switch_on("sw0").offer(*f.roce_offer(4))
    assert_held(card, host, writes, "198.51.100.0/24")


def test_a_nexthop_object_holds_a_bounce_and_comes_back_before_its_route(bench):
    card, switch, host = bench("mlx5", "disruptive = allow", [f.pfc(3)])
    card.set(flap_ms=1500)
    sh(f"{ADDRESS}; {NEXTHOP}; ip route add default nhid 1; {ROUTE}")
    before, writes = tables(), card.writes()
    switch.offer(f.pfc(3, 4))
    assert_held(card, host, writes, "the default route via 192.0.2.2 and the nexthop object via 192.0.2.2")
    line = apply(card, host)
    assert line == "ip nexthop replace id 1 via 192.0.2.2 dev nic0; ip route append default nhid 1"
    run("bash", "-c", line)
    becomes(lambda: (restoring_line(host), tables()), (None, before))


ODD = "'v;$x\"'\\''`'"
EVERY_KIND = f"""
    ip link add link nic0 name {ODD} up type vlan id 7; ip address add 10.7.0.1/24 dev {ODD}
    ip address add 2001:db8::1/64 dev nic0
    ip address add 2001:db8::7/64 dev nic0 nodad noprefixroute metric 9
    ip address add fe80::1/64 dev nic0; ip address add 2001:db8:7::1 peer 2001:db8:7::2/128 dev {ODD} nodad
    ip address add 2001:db8:8::1/64 dev {ODD} nodad valid_lft 9000 preferred_lft 8000
    ip route add 10.1.0.0/24 dev nic0 proto static
    ip route add 10.2.0.0/16 via 10.1.0.1 src 192.0.2.1 metric 7
    ip route add default via 10.9.9.9 dev nic0 onlink table 1000 mtu lock 1400 advmss 1300 initcwnd 20
    ip route add 10.3.0.0/16 tos 0x10 {VIA} realm 5 rtt 20ms rto_min 300ms congctl cubic features ecn
    ip route add 10.4.0.0/16 via inet6 fe80::2 dev nic0; ip route add 10.5.0.0/16 dev nic0 scope global
    ip route add 10.6.0.0/16 nexthop {VIA} weight 3 nexthop via 10.7.0.2 dev {ODD}
    ip route add multicast 239.1.0.0/16 dev nic0
    ip route add 10.8.0.0/16 via 203.0.113.2; ip route append 10.8.0.0/16 {VIA}
    ip nexthop add id 1 via 10.1.0.1 dev nic0; ip nexthop add id 2 via 203.0.113.2 dev other
    ip -6 nexthop add id 3 dev {ODD} proto static; ip nexthop add id 10 group 1,5/2
    ip nexthop add id 11 group 1 type resilient buckets 8 idle_timer 60
    ip route add 10.10.0.0/16 nhid 10; ip route add 10.11.0.0/16 nhid 11; ip route add 2001:db8:3::/48 nhid 3
    until ip route add 2001:db8:1::/48 via 2001:db8::2 src 2001:db8::1 pref high; do sleep 1; done
    ip route add 2001:db8:2::/48 from 2001:db8::/64 via fe80::2 dev nic0 expires 9000 hoplimit 9
    ip route add 2001:db8:4::/48 nexthop via fe80::2 dev nic0 nexthop via fe80::3 dev nic0 weight 2"""


@pytest.mark.slow
def test_a_file_restores_every_kind_of_route(other, ice_with):
    card, host, before = ice_with(EVERY_KIND)
    line = apply(card, host)
    assert line.startswith("sh ")
    run("bash", "-c", line)
    assert tables() == before
    becomes(lambda: restoring_line(host), None)


@pytest.mark.slow
def test_a_kill_during_the_write_forgets_no_route_and_deleting_the_file_waives_them(ice_with):
    card, host, _ = ice_with(ROUTE)
    card.set(delay_ms=1000)
    writes, nic_process = card.writes(), host.nic_process
    host.ctl("apply", "nic0")
    until(lambda: card.writes() > writes)
    run("kill", "-KILL", nic_process)
    host.process.wait()
    card.set(delay_ms=0)
    host.start()
    becomes(lambda: restoring_line(host), f"ip route append 198.51.100.0/24 {VIA}")
    file, = host.state_dir.glob("*.routes")
    file.unlink()
    becomes(lambda: restoring_line(host), None)


@pytest.mark.slow
def test_a_route_that_the_engine_has_not_heard_of_stops_the_write(bench, cleanup):
    card, switch, host = bench("ice", "disruptive = allow", [f.pfc(3), SHARES[0]])
    sh(ADDRESS)
    writes = card.writes()
    engine, nic_process = host.process.pid, host.nic_process
    cleanup.callback(run, "kill", "-CONT", engine, nic_process)

    def hand_over(stopped, running):
        run("kill", "-STOP", stopped)
        run("kill", "-CONT", running)
        stays(card.writes, writes, 1)

    # In turns, the engine asks for a reading, gets it, and asks for the write.
    run("kill", "-STOP", nic_process)
    switch.offer(f.pfc(3), SHARES[1])
    hand_over(nic_process, engine)
    hand_over(engine, nic_process)
    hand_over(nic_process, engine)
    sh(ROUTE)
    hand_over(engine, nic_process)
    run("kill", "-CONT", engine)
    assert_held(card, host, writes, "198.51.100.0/24")


def upper(kind, lower="nic0", name="top"):
    return f"ip link add link {lower} name {name} up group 7 type {kind}"


def master(kind, *members):
    return f"ip link add top up group 7 type {kind}" + "".join(
        f"; ip link set {name} down; ip link set {name} master top; ip link set {name} up"
        for name in members)


TOP_ROUTE, TOP_NEXTHOP = "ip route replace 10.8.0.0/16 dev top", "ip nexthop replace id 1 dev top"
TOP_IPV6 = "ip address replace 2001:db8::1/64 dev top nodad"
BOND = master("bond mode active-backup miimon 50", "nic0", "nic1")
KEEP = "sysctl -qw net.ipv6.conf.%s.keep_addr_on_down=%d"
TWO_HOPS = f"ip route replace default nexthop {VIA} nexthop via 203.0.113.2"
CABLE = "echo %d >/sys/class/net/nic0/sim/cable"
GROUP = "ip nexthop replace id 1 dev nic0 proto zebra; ip nexthop replace id 2 dev other proto zebra"
# The devices, what is put on them, and the effects that delete some of it.
CASES = {
    "other table": ("", f"ip route replace default {VIA} table 7", "close"),
    "dhcp": ("", f"ip route replace default {VIA} proto dhcp", "close"),
    "to the host": ("", "ip route replace local 10.8.0.0/16 dev nic0", ""),
    "one hop of two": ("", TWO_HOPS, ""),
    "last live hop": ("", f"ip link set other up; {TWO_HOPS}; ip link set other down", "close"),
    "ipv6 hop of two": ("", "ip route replace 2001:db8:1::/48 nexthop via fe80::2 dev nic0"
                        " nexthop via fe80::2 dev other", "mtu"),
    "ipv6 route": ("", "ip route replace 2001:db8:1::/48 dev nic0", "close mtu"),
    "route on a daemon's nexthop": ("", f"{GROUP}; ip route replace default nhid 1", "carrier"),
    "route on a daemon's group": ("", f"{GROUP}; ip nexthop replace id 3 group 1/2 proto zebra"
                                  "; ip route replace default nhid 3", ""),
    "group": ("", f"{GROUP}; ip nexthop replace id 3 group 1/2", "carrier"),
    "kept address": (f"{upper('vlan id 7')}; {KEEP % ('top', 1)}", TOP_IPV6, "mtu"),
    "address kept on the port alone": (f"{upper('vlan id 7')}; {KEEP % ('nic0', 1)}", TOP_IPV6, "close mtu"),
    "link-local address": (KEEP % ("nic0", 1), "ip address replace fe80::1/64 dev nic0 nodad", "close mtu"),
    "neighbour": ("", NEIGHBOR % ("192.0.2.9", "nic0"), "close"),
    "vlan's ipv6 neighbour": (upper("vlan id 7"), NEIGHBOR % ("fe80::9", "top"), "close mtu"),
    "noarp neighbour": ("", NEIGHBOR % ("192.0.2.9", "nic0") + " nud noarp", "carrier"),
    # A permanent one outlives the carrier on newer kernels, but a dump does not tell them apart.
    "proxy": ("", PROXY % ("192.0.2.9", "nic0") + " nud none", "carrier"),
    "proxy on a bridge with another port": (master("bridge", "nic0", "other"),
                                            PROXY % ("192.0.2.9", "top") + " nud none", ""),
    "qinq": (f"{upper('vlan proto 802.1ad id 7', name='mid')}; {upper('vlan id 8', 'mid')}",
             TOP_ROUTE, "close"),
    "loose vlan": (upper("vlan id 7 loose_binding on"), TOP_ROUTE, ""),
    "vlan's nexthop": (upper("vlan id 7"), TOP_NEXTHOP, "carrier"),
    "macvlan": (upper("macvlan"), f"{TOP_ROUTE}; {TOP_IPV6}", "mtu"),
    "macvlan's nexthop": (upper("macvlan"), TOP_NEXTHOP, "carrier"),
    "ipvlan": (upper("ipvlan"), f"{TOP_ROUTE}; {TOP_IPV6}", ""),
    "bridge": (master("bridge", "nic0"), f"{TOP_ROUTE}; {TOP_IPV6}", "mtu"),
    "bridge's nexthop": (master("bridge", "nic0"), TOP_NEXTHOP, "carrier"),
    "bridge with another port": (master("bridge", "nic0", "other"), TOP_NEXTHOP, ""),
}
# The policy whose write has the effect on ice, and the same effect by hand. Each takes the carrier too.
EFFECTS = {"carrier": ("mtu = 1400", CABLE % 0, CABLE % 1),
           "close": ("pfc { priorities = {3} }", "ip link set nic0 down", "ip link set nic0 up"),
           "mtu": ("mtu = 1200", f"ip link set nic0 mtu 1200; {CABLE % 0}", CABLE % 1,
                   "ip link set nic0 mtu 1500")}


def settle():
    """The kernel acts on a change of carrier up to a second later, for each device of a stack."""
    def behind(link):
        flags = link["flags"]
        return "UP" in flags and ("LOWER_UP" in flags) != (link["operstate"] in ("UP", "UNKNOWN"))
    # A bond looks at its members every 50 ms.
    time.sleep(0.2)
    until(lambda: not any(map(behind, json.loads(sh("ip -j link")))))


def made_by_hand():
    """Without the state of each hop, and without what a route repeats of its nexthop object."""
    return [re.sub(r'("nhid": \d+).*|, "flags": \[[^]]*\]', r"\1", row) for row in tables()
            if "zebra" not in row or "nhid" in row]


def assert_forecast_is_what_the_kernel_does(host, commands, deadly, effects):
    for effect in effects:
        policy, *steps = EFFECTS[effect]
        costs = effect in deadly or "carrier" in deadly
        sh(commands)
        before = made_by_hand()
        assert bool(dry_run(host, policy)) == costs, effect
        for step in steps:
            sh(step)
            settle()
        assert (made_by_hand() != before) == costs, effect
        if costs:
            assert not dry_run(host, policy), effect


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_forecast_is_what_the_kernel_does(other, nic, daemon, cleanup, case):
    devices, commands, deadly = CASES[case]
    cleanup.callback(sh, "ip nexthop flush; ip route flush default; ip route flush 2001:db8:1::/48")
    nic("ice")
    host = daemon('port "nic0" { observe = true }')
    sh(f"{ADDRESS}\n{devices}")
    settle()
    assert_forecast_is_what_the_kernel_does(host, commands, deadly, EFFECTS)


@pytest.mark.slow
@pytest.mark.parametrize("devices, deadly", [
    (upper("ipvlan"), "carrier"), (BOND, ""), (f"{BOND}; ip link set nic1 down", "carrier")],
    ids=["ipvlan", "bond", "last member"])
def test_a_lost_carrier_reaches_as_far_as_forecast(other, nic, daemon, devices, deadly):
    nic("mlx5")
    nic("mlx5", "nic1", "sw1")
    host = daemon('port "nic0" { observe = true }')
    sh(devices)
    settle()
    assert_forecast_is_what_the_kernel_does(host, TOP_NEXTHOP, deadly, ["carrier"])


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["", 'port "nic0" { observe = true }'], ids=["unmanaged", "observed"])
def test_what_returns_by_itself_is_no_loss_and_what_is_out_of_sight_is_one(other, pod, nic, daemon, policy):
    nic("ice")
    host = daemon('port "none" {}  ' + policy)
    close = EFFECTS["close"][0]
    sh(f"""{ADDRESS}; ip nexthop add id 1 {VIA} proto zebra; ip route add default nhid 1 proto bgp
        {NEIGHBOR % ('169.254.0.1', 'nic0')} proto zebra; {NEIGHBOR % ('192.0.2.9', 'nic0')} nud stale
        {ROUTE} proto bird; ip route add default via fe80::2 dev nic0 proto ra
        ip address add 2001:db8::1/64 dev nic0 mngtmpaddr valid_lft 900 preferred_lft 900
        ip link add link other name elsewhere netns pod type vlan id 7""")
    assert not dry_run(host, close)
    assert not policy or host.port()["default_route"]
    for commands in (f"{upper('vlan id 7')}; ip link set top netns pod",
                     upper("macvlan", name="top netns pod")):
        sh(commands)
        until(lambda: "another network namespace" in dry_run(host, close))
        sh("ip -n pod link del top")
        until(lambda: not dry_run(host, close))


@pytest.mark.slow
def test_a_route_is_known_although_its_event_was_lost(other, nic, daemon):
    nic("ice")
    host = daemon('port "nic0" { observe = true }')
    sh(ADDRESS)
    run("kill", "-STOP", host.nic_process)
    add_unrelated_routes(10000)
    sh(ROUTE)
    run("kill", "-CONT", host.nic_process)
    until(lambda: "198.51.100.0/24" in dry_run(host, EFFECTS["close"][0]))


def add_unrelated_routes(count):
    run("ip", "-batch", "-", input="".join(
        f"route add 10.{n >> 8}.{n & 255}.0/24 dev other\n" for n in range(count)))


def test_a_move_looks_routes_up_and_dumps_none(other, bench, folder):
    card, switch, host = bench("mlx5", "profile = roce  disruptive = allow", f.roce_offer())
    add_unrelated_routes(100)
    sh(f"{ADDRESS}; {ROUTE}")
    command = ["strace", "-o", folder / "calls", "-e", "trace=sendmsg,sendto", "-p", str(host.nic_process)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as strace:
        strace.stderr.readline()
        try:
            switch.offer(*f.roce_offer(4))
            becomes(lambda: (card.pfc(), card.carrier(), host.state()), ([4], 1, "agreed"))
        finally:
            strace.terminate()
    calls = (folder / "calls").read_text()
    assert "RTM_GETDCB" in calls
    assert set(re.findall(r"RTM_GETROUTE, nlmsg_flags=([^,]*)", calls)) == {"NLM_F_REQUEST|NLM_F_ACK"}
