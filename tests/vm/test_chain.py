"""One verdict for everything that reads it, with each level set by whose fault it is."""
import json
import time

import pytest

from gpu_host import PORTS, GpuHost
from harness import becomes, sh, until
from host import brief, labels

LINKS = ["port", "link", "neighbor", "switch", "nic", "rdma", "marks", "address", "bond", "route"]


@pytest.fixture
def host(folder, cleanup):
    made = GpuHost(folder)
    cleanup.callback(made.close)
    return made


def passes(daemon):
    """What each reader of the verdict says. They must all say the same."""
    answers = {
        "check": daemon.ctl("check", "--fail-on", "error", status=None).returncode == 0,
        "wait": daemon.ctl("wait", "--timeout", "0.1", status=None).returncode == 0,
        "nccl": daemon.ctl("export", "nccl", status=None).returncode == 0,
        "label": labels(daemon)["lossless"] == "true",
        "metric": "\ndcbxd_ready 1\n" in daemon.ctl("metrics").stdout,
    }
    assert len(set(answers.values())) == 1, answers
    return answers["check"]


def await_counters(host, port):
    until(lambda: host.daemon.ask(command="counters", ports=[port])["ports"][0]["counters"])


def test_a_healthy_host_takes_a_few_lines_and_explains_each_link(host):
    lines = host.daemon.ctl("check", "@compute", "@storage").stdout.splitlines()
    assert lines[:4] == ["rail0, rail1, rail2: ok, no findings",
                         "stor0, stor1: ok, only findings that the policy accepts",
                         "  accepted ecn-unverified", "  unknown rdma"]
    assert len(lines) <= 7
    port, = json.loads(host.daemon.ctl("check", "--explain", "--json", "rail1").stdout)["ports"]
    assert [(link["link"], link["state"]) for link in port["chain"]] == [(name, "proven") for name in LINKS]
    text = host.daemon.ctl("check", "--explain", "rail1").stdout
    assert [line.split()[:2] for line in text.splitlines() if line[2] != " "][1:] == [
        [name, "proven"] for name in LINKS]
    assert all(fact in text for fact in ("leaf-r1-a", "roce_rail1", "10.0.1.2"))
    assert passes(host.daemon)


def test_a_dead_rail_fails_every_reader_without_any_expectation(host):
    host.daemon.reload('port "rail*" { profile = roce-training  mtu = 9000 }')
    device, address = host.rdma["rail1"], f"{PORTS['rail1'][2]} dev rail1"
    for link, cause, do, undo in [
            ("rdma", "rdma-inactive", lambda: device.set("sim/down", 1), lambda: device.set("sim/down", 0)),
            ("rdma", "rdma-missing", device.remove, lambda: host.give_rdma("rail1")),
            ("address", "no-address", lambda: sh(f"ip address del {address}"),
             lambda: sh(f"ip address add {address}"))]:
        do()
        becomes(lambda: brief(host.daemon, "--fail-on", "error"), f"rail1:{cause}", 60)
        assert not passes(host.daemon)
        series = f'dcbxd_chain_link{{port="rail1",link="{link}",state="failed"}} 1'
        assert series in host.daemon.ctl("metrics").stdout
        undo()
        host.await_green()
        assert passes(host.daemon)


def test_a_port_may_be_allowed_to_lack_its_rdma_device(host):
    host.rdma["rail1"].remove()
    becomes(lambda: brief(host.daemon, "--fail-on", "error"), "rail1:rdma-missing", 60)
    host.add_policy('port "rail1" { warn = {rdma-missing} }')
    assert brief(host.daemon, "--fail-on", "error") == "ok"


@pytest.mark.slow
def test_other_nodes_troubles_drain_this_one_only_if_the_policy_says_so(host):
    await_counters(host, "rail0")
    host.nic["rail1"].set(pause_us_rate=120000)
    host.rdma["rail0"].set("sim/count", "local_ack_timeout_err 8")
    becomes(lambda: brief(host.daemon), "rail0:retransmissions rail1:back-pressure", 45)
    assert passes(host.daemon)
    host.add_policy('port "rail*" { fail = {back-pressure} }')
    assert brief(host.daemon, "--fail-on", "error") == "rail1:back-pressure" and not passes(host.daemon)
    host.add_policy('port "rail1" { warn = {back-pressure} }')
    assert passes(host.daemon)


def test_a_bad_fibre_does_not_return_to_service_by_itself(host):
    await_counters(host, "rail2")
    host.nic["rail2"].set(crc_errors_phy=5000)
    becomes(lambda: brief(host.daemon), "rail2:link-errors")
    time.sleep(65)
    host.daemon.ctl("reload")
    assert brief(host.daemon) == "rail2:link-errors" and not passes(host.daemon)
    host.daemon.ctl("clear", "rail2")
    assert passes(host.daemon)
