"""dcbctl selftest, on the drivers' own code and on NICs that are not what their driver's name says."""
import json
import signal
import socket
import subprocess

import pytest

import frames as f
import jobs
from harness import DCBCTL, becomes, run, sh, stays
from host import brief, give_address, pause, tos


def state(card):
    return card.pfc(), card.apps(), card.number("mtu"), pause(card), card.classes()


def selftest(status, *options):
    return json.loads(run(DCBCTL, *options, "--json", "selftest", "nic0", status=status).stdout)


@pytest.mark.slow
@pytest.mark.parametrize("driver, device", [("mlx5", "ofed"), ("ice", "irdma"),
                                            ("bnxt", "brcm")])
def test_it_passes_on_the_drivers_code_and_leaves_the_port_as_it_was(realnic, rdma, driver, device):
    card, marks = realnic(driver), rdma(device)
    twin = realnic(driver, "nic1", "sw1")
    before = state(card), marks.hw(), tos("roce0")
    result = selftest(0)
    assert (state(card), marks.hw(), tos("roce0")) == before
    tried = " ".join(write["write"] for write in result["writes"] if not write["restoring"])
    assert all(word in tried for word in ("MTU", "entry", "ETS", "PFC", "global pause", "ToS"))
    if driver == "mlx5":
        assert any(300 <= write["outage_ms"] < 1000 for write in result["writes"])
        sh("dcb pfc set dev nic0 prio-pfc 3:on; dcb pfc set dev nic1 prio-pfc 3:on")
        assert card.dcb("buffer") == twin.dcb("buffer")


@pytest.mark.slow
@pytest.mark.parametrize("knobs, words", [({"ets_flaps": 1}, "the link dropped"),
                                          ({"share_step": 10}, "reads back as tc0 30%")])
def test_it_fails_where_the_nic_bounces_or_rounds_unforeseen(nic, knobs, words):
    card = nic("mlx5")
    card.set(**knobs)
    before, result = state(card), selftest(1)
    assert any(words in (write["difference"] or "") for write in result["writes"])
    assert result["restored"] and state(card) == before


def test_it_refuses_a_port_that_is_in_use_or_would_lose_a_route(realnic, cleanup):
    card = realnic("ice")
    give_address()
    sh("ip route add 192.0.2.0/24 via 10.9.0.1")
    assert "would delete the route to 192.0.2.0/24" in run(DCBCTL, "selftest", "nic0", status=1).stderr
    sh("ip route del 192.0.2.0/24")
    jobs.Context(cleanup, jobs.add_device(cleanup, "rxe0", "nic0")).open()
    assert "in use by python3" in run(DCBCTL, "selftest", "nic0", status=1).stderr
    assert "No such device" in run(DCBCTL, "selftest", "nic9", status=1).stderr and card.writes() == 0


@pytest.mark.slow
@pytest.mark.parametrize("way", ["default route", "ipv6 default route", "tcp", "tcp on an ipv6 socket"])
def test_it_refuses_a_port_that_somebody_may_be_logged_in_by(nic, cleanup, way):
    card = nic("mlx5")
    give_address()
    words = "the host's preferred default route"
    if "default" in way:
        sh(f"ip route add default via {'fe80::1' if 'ipv6' in way else '10.9.0.1'} dev nic0")
    else:
        sh("ip netns add desk")
        cleanup.callback(sh, "ip netns del desk")
        sh("ip link set sw0 netns desk; ip -n desk address add 10.9.0.1/24 dev sw0"
           "; ip -n desk link set sw0 up")
        cleanup.callback(sh, "ip -n desk link set sw0 netns $$")
        dual = "ipv6" in way
        server = cleanup.enter_context(socket.create_server(
            ("", 2222), family=socket.AF_INET6 if dual else socket.AF_INET, dualstack_ipv6=dual))
        server.settimeout(30)
        jobs.spawn(cleanup, "ip", "netns", "exec", "desk", "bash", "-c",
                   "exec 3<>/dev/tcp/10.9.0.2/2222; read <&3")
        cleanup.enter_context(server.accept()[0])
        words = "a TCP connection with 10.9.0.1"
    assert words in " ".join(run(DCBCTL, "selftest", "nic0", status=1).stderr.split())
    assert card.writes() == 0


def test_the_port_is_restored_even_if_the_command_is_killed(realnic, cleanup):
    card = realnic("mlx5")
    # Neither a rail's own default route nor a connection within the host is a reason to refuse.
    give_address()
    sh("ip route add default via 10.9.0.1 table 100")
    server = cleanup.enter_context(socket.create_server(("10.9.0.2", 0)))
    cleanup.enter_context(socket.create_connection(server.getsockname()))
    before = state(card)
    test = jobs.spawn(cleanup, DCBCTL, "selftest", "nic0", stdout=subprocess.PIPE, text=True)
    while "PFC on priority 3" not in (line := test.stdout.readline()):
        assert line
    test.kill()
    assert "The port is restored" in " ".join(test.stdout.read().split()) and state(card) == before


@pytest.mark.slow
def test_the_daemon_keeps_off_and_an_interrupt_restores_the_port(realnic, rdma, switch_on, daemon, cleanup):
    card = realnic("mlx5")
    rdma("mlx5")
    give_address()
    switch_on("sw0", interval=2).offer(*f.roce_offer())
    host = daemon('port "nic0" { profile = roce  limits { flaps = 1 } }')
    host.ctl("wait")
    before, writes = card.hw(), host.port()["nic"]["writes"]
    test = jobs.spawn(cleanup, DCBCTL, "-S", host.socket, "selftest", "nic0", stdout=subprocess.PIPE,
                      text=True)
    while "PFC on priority 2" not in (line := test.stdout.readline()):
        assert line
    assert "paused" in brief(host, "--fail-on", "error")
    test.send_signal(signal.SIGINT)
    said = " ".join(test.communicate()[0].split())
    assert test.returncode == 1 and "it was interrupted. The port is restored" in said
    assert card.hw() == before and tos("roce0") == 106
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")
    stays(lambda: (host.port()["nic"]["writes"], brief(host, "--fail-on", "error")), (writes, "ok"), 12)
