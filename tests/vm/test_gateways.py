"""Gateways that do and do not answer. Each is a kernel in a namespace, at the far end of the cable."""
import json
import pathlib
import socket
import subprocess
import time

import pytest

import frames as f
from harness import assert_recording_reproduces, becomes, run, sh, stays, until
from host import brief

POLICY = 'port "nic0" { profile = roce  %s }'
SILENT = "nic0:gateway-silent"
MAC = "02:00:00:00:00:09"
# The host's address, the gateway's, and the route.
WAYS = {"ipv4": ("192.0.2.2/24", "192.0.2.1", "198.51.100.0/24 via 192.0.2.1"),
        "ipv6": ("2001:db8::2/64 nodad", "2001:db8::1", "2001:db8:9::/48 via 2001:db8::1"),
        "ipv4 by ipv6": ("192.0.2.2/24", "fe80::1", "198.51.100.0/24 via inet6 fe80::1")}
# The kernel trusts an answer for up to 45 s, and asks for 8 s. dcbxd then waits 10 s.
NOTICED = 80


@pytest.fixture
def rail(nic, rdma, switch_on, daemon, router):
    def start(keys="", *args):
        host = daemon(POLICY % keys, *args)
        until(lambda: host.port()["settled"] and card.carrier())
        return host
    card = nic("plain")
    rdma("plain")
    switch_on("sw0", interval=5).offer(f.pfc(3))
    router.join("sw0")
    start.card = card
    return start


def route(way="ipv4"):
    address, gateway, words = WAYS[way]
    sh(f"ip address add {address} dev nic0; ip route add {words} dev nic0")
    return gateway


def verdict(host):
    return brief(host, "--fail-on", "error")


def link(host):
    return next(link for link in host.ask(command="check")["ports"][0]["chain"] if link["link"] == "route")


def entry(gateway):
    return json.loads(sh(f"ip -j neighbour show {gateway} dev nic0 nud all"))


@pytest.mark.parametrize("way", ["ipv4", *(pytest.param(way, marks=pytest.mark.slow) for way in [*WAYS][1:])])
def test_an_idle_rail_passes_only_while_its_gateway_answers(rail, router, folder, way):
    host = rail()
    gateway = route(way)
    stays(lambda: verdict(host) == "ok", False, 3)
    becomes(lambda: verdict(host), SILENT, 20)
    assert f"The gateway {gateway} on nic0 does not answer" in host.ctl("check", status=1).stdout
    router.add("sw0", gateway)
    time.sleep(7)
    assert host.port()["ready"] and verdict(host) == "ok"
    router.remove("sw0", gateway)
    time.sleep(NOTICED)
    assert not host.port()["ready"] and verdict(host) == SILENT
    assert_recording_reproduces(host, folder, "nic0")
    host.reload(POLICY % "ignore = {gateway-silent}")
    assert verdict(host) == "ok"


@pytest.mark.slow
def test_traffic_that_keeps_the_kernel_asking_does_not_hide_the_silence(rail):
    host = rail()
    route()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for _ in range(750):
            sender.sendto(b"", ("198.51.100.7", 9))
            time.sleep(0.02)
    assert verdict(host) == SILENT


@pytest.mark.slow
def test_a_gateway_that_answers_is_never_blamed_and_its_entry_stays_usable(rail, router):
    host = rail()
    host.stop()
    gateway = route()
    sh(f"ip neighbour add {gateway} dev nic0 nud failed")
    router.add("sw0", gateway)
    host.start()
    becomes(lambda: verdict(host), "ok")
    rail.card.set(cable=0)
    time.sleep(20)
    rail.card.set(cable=1)
    becomes(lambda: verdict(host), "ok")
    monitor = subprocess.Popen(["timeout", "200", "ip", "-4", "monitor", "neigh", "dev", "nic0"],
                               stdout=subprocess.PIPE, text=True)
    states = {line.split()[-1] for line in monitor.communicate()[0].splitlines()}
    assert states == {"STALE", "PROBE", "REACHABLE"}
    assert verdict(host) == "ok" and "gateway-silent" not in host.log


@pytest.mark.slow
def test_the_questions_do_not_wake_the_daemon(rail, router):
    def wake_ups():
        def count():
            status = pathlib.Path(f"/proc/{host.nic_process}/status").read_text()
            return int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])
        time.sleep(60)
        before = count()
        time.sleep(600)
        return count() - before

    host = rail()
    sh("ip address add 192.0.2.2/24 dev nic0")
    without = wake_ups()
    router.add("sw0", "192.0.2.1")
    sh("ip route add default via 192.0.2.1")
    # About 15 rounds of questions fall into that time, each with three events.
    assert wake_ups() < without + 15


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["nud permanent", "nud noarp", "nud stale extern_learn"])
def test_an_entry_that_somebody_has_set_counts_and_is_left_alone(rail, kind):
    host = rail()
    gateway = WAYS["ipv4"][1]
    sh(f"ip neighbour add {gateway} lladdr {MAC} dev nic0 {kind}")
    before = entry(gateway)
    route()
    time.sleep(NOTICED)
    assert (verdict(host), entry(gateway)) == ("ok", before)


@pytest.mark.slow
def test_an_entry_that_is_set_just_before_the_question_stays_permanent(rail, cleanup):
    host = rail()
    gateway = route()
    becomes(lambda: verdict(host), SILENT, 20)
    tracer = subprocess.Popen(["strace", "-p", str(host.nic_process), "-e", "trace=sendmsg,setsockopt", "-e",
                               "inject=sendmsg:delay_enter=300ms"], stderr=subprocess.PIPE, text=True)
    cleanup.callback(tracer.wait)
    cleanup.callback(tracer.terminate)
    said = ""
    while "NTF_USE" not in said:
        more = tracer.stderr.buffer.read1()
        assert more, said
        said += more.decode()
    sh(f"ip neighbour replace {gateway} lladdr {MAC} dev nic0")
    tracer.terminate()
    time.sleep(10)
    assert entry(gateway) == [{"dst": gateway, "lladdr": MAC, "state": ["PERMANENT"]}]


@pytest.mark.slow
@pytest.mark.parametrize("live", ["2001:db8::1", "2001:db8::3"])
def test_a_next_hop_that_the_kernel_avoids_is_no_fault(rail, router, live):
    router.add("sw0", live)
    host = rail()
    sh("ip address add 2001:db8::2/64 dev nic0 nodad"
       "; ip route add 2001:db8:9::/48 nexthop via 2001:db8::1 nexthop via 2001:db8::3")
    time.sleep(10)
    for _ in range(70):
        assert verdict(host) == "ok"
        time.sleep(1.1)
    assert "gateway-silent" not in host.log
    router.remove("sw0", live)
    time.sleep(NOTICED)
    assert verdict(host) == SILENT


@pytest.mark.slow
def test_with_reach_only_the_gateways_to_those_addresses_count(rail, router):
    host = rail("expect { reach = {198.51.100.7} }")
    router.add("sw0", route())
    sh("ip route add default via 192.0.2.3")
    becomes(lambda: verdict(host), "ok")
    host.reload(POLICY % "expect { reach = {198.51.100.7, 203.0.113.7} }")
    becomes(lambda: verdict(host), SILENT, 20)


@pytest.mark.slow
@pytest.mark.parametrize("keys, args", [("observe = true", []), ("", ["--observe"])])
def test_an_observed_port_asks_nobody_and_goes_by_what_the_kernel_has_learned(rail, keys, args):
    host = rail(keys, *args)
    gateway = route()
    time.sleep(20)
    assert entry(gateway) == [] and link(host)["state"] == "unknown" and "gateway-silent" not in host.log
    run("busybox", "ping", "-c1", "-W1", "198.51.100.7", status=1)
    until(lambda: "gateway-silent" in host.findings(), 25)
    time.sleep(40)
    assert entry(gateway)[0]["state"] == ["FAILED"] and link(host)["state"] == "unknown"
