"""NICs that vanish or are lent to a pod, and the faults that outlive them."""
import shutil
import signal

import pytest

import frames as f
from harness import DCBCTL, ROOT, becomes, run, sh, until
from host import RdmaDevice, brief, job_variables, labels

RAILS = 'port "nic*" { profile = roce  mtu = 9000  role = compute  expect { ports = 2 } }'
IN_POD = ("ip", "netns", "exec", "pod")


def gate(host):
    return brief(host, "--fail-on", "error")


def equip(card):
    RdmaDevice(f"mlx5_{card.name[-1]}", card.name, "ofed")
    sh(f"ip address add 10.9.{card.name[-1]}.1/24 dev {card.name}")


@pytest.fixture
def cards(nic, switch_on, cleanup):
    made = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    for card in made:
        equip(card)
        switch_on(card.far).offer(*f.roce_offer())
    sh("ip netns add pod")
    cleanup.callback(sh, "ip netns del pod")
    return made


def lend(card):
    """As host-device CNI does. The pod calls it by the name of the rail that it does not have."""
    sh(f"ip link set {card.name} down; ip link set {card.name} name temp1; ip link set temp1 netns pod"
       "; ip -n pod link set temp1 name nic0; ip -n pod link set nic0 up"
       "; ip -n pod address add 10.9.1.1/24 dev nic0")


def name_back(card):
    sh(f"ip -n pod link set nic0 down; ip -n pod link set nic0 name {card.name}")


def test_a_lent_nic_counts_until_it_dies(cards, daemon, cleanup):
    host = daemon(RAILS)
    becomes(lambda: brief(host), "ok")
    before = labels(host)
    lend(cards[1])
    try:
        for step in (lambda: becomes(host.names, ["nic0"]), lambda: host.restart(signal.SIGKILL)):
            step()
            becomes(lambda: brief(host), "ok")
            assert labels(host) == before and before["lossless-ports"] == "2"
            assert [finding["id"] for finding in host.ask(command="check")["findings"]] == ["port-lent"]
            variables = job_variables(host, prefix=IN_POD)
            assert (variables["NCCL_IB_HCA"], variables["NCCL_IB_TC"]) == ("=mlx5_1:1", "106")
        outside = host.ctl("export", "nccl")
        assert "NCCL_IB_HCA==mlx5_0:1\n" in outside.stdout
        assert "nic1 is left out, as it is lent" in outside.stderr
        run(*IN_POD, "sh", "-c", "echo 0 > /sys/class/net/nic0/sim/cable")
        becomes(lambda: gate(host), "nic1:link-down", timeout=60)
        host.restart(signal.SIGKILL)
        assert gate(host) == "nic1:link-down"
    finally:
        name_back(cards[1])
    cards[1].unload()
    cleanup.callback(cards[1].load)
    becomes(lambda: gate(host), "nic1:port-missing")
    assert labels(host)["lossless"] == "false"
    run(*IN_POD, DCBCTL, "-S", host.socket, "export", "nccl", status=1)


def test_lending_hides_no_error_and_a_nic_that_left_in_an_earlier_boot_is_not_vouched_for(cards, daemon):
    host = daemon(RAILS + 'port "nic1" { expect { peer = "leaf2" } }')
    until(lambda: all(port["settled"] and port["mtu"] == 9000 for port in host.ports().values()))
    becomes(lambda: gate(host), "nic1:wrong-peer")
    lend(cards[1])
    try:
        becomes(lambda: (host.names(), gate(host), labels(host)["lossless-ports"]),
                (["nic0"], "nic1:wrong-peer", "1"))
        host.stop()
        path = host.kept_dir / "ports.json"
        path.write_text(path.read_text().replace('"boot":"', '"boot":"1'))
        host.start()
        becomes(lambda: gate(host), "nic1:port-lent")
    finally:
        name_back(cards[1])
        sh("ip -n pod link set nic1 netns 1")
    becomes(lambda: host.ask(command="check")["findings"], [])


def test_lending_hides_no_dead_link_and_a_pod_is_not_told_of_a_device_that_is_gone(cards, daemon):
    host = daemon(RAILS)
    becomes(lambda: brief(host), "ok")
    cards[1].set(cable=0)
    until(lambda: "nic1:link-down" in gate(host))
    lend(cards[1])
    try:
        becomes(host.names, ["nic0"])
        assert "nic1:link-down" in gate(host)
        host.ctl("clear", "--all")
        run(*IN_POD, "sh", "-c", "echo 1 > /sys/class/net/nic0/sim/cable")
        becomes(lambda: "link-down" in gate(host), False)
        sh("simrdma del mlx5_1")
        refusal = run(*IN_POD, DCBCTL, "-S", host.socket, "export", "nccl", status=1)
        assert "mlx5_1 is not here" in refusal.stderr
    finally:
        name_back(cards[1])
        sh("ip -n pod link set nic1 netns 1")


@pytest.mark.slow
def test_a_fault_outlives_a_drivers_reload_and_a_reboot_on_an_observed_port(nic, daemon):
    def faulty():
        return [port["name"] for port in host.ask(command="check")["ports"]
                if "link-errors" in [finding["id"] for finding in port["findings"]]]

    card = nic("mlx5")
    sh("dcb pfc set dev nic0 prio-pfc 3:on")
    host = daemon('port "nic*" { observe = true }')
    errors = iter(range(5000, 10**9, 5000))
    until(lambda: card.set(crc_errors=next(errors)) or faulty())
    card.unload()
    becomes(lambda: gate(host), "nic0:port-missing")
    card.load()
    becomes(lambda: (faulty(), host.ask(command="check")["findings"]), (["nic0"], []))
    host.stop(signal.SIGKILL)
    shutil.rmtree(host.state_dir, ignore_errors=True)
    assert host.start() and faulty() == ["nic0"]
    host.reload('port "nix*" { observe = true }')
    host.restart(signal.SIGTERM)
    host.reload('port "nic*" { observe = true }')
    assert faulty() == ["nic0"]
    assert host.ctl("clear", "nic0").stdout == "nic0: cleared link-errors\n" and faulty() == []
    assert "clear" in [event["cause"] for event in host.ask(command="history")["events"]]
    host.restart(signal.SIGTERM)
    assert faulty() == []


def test_the_readmes_line_in_a_drop_in_sets_the_port_up(nic, daemon):
    rail, other = nic("mlx5", "rail0", "sw0"), nic("mlx5", "nic1", "sw1")
    host = daemon((ROOT / "conf/package/dcbxd.conf").read_text())
    drop_ins = host.config.with_suffix(".conf.d")
    drop_ins.mkdir()
    readme = (ROOT / "README.md").read_text().splitlines()
    line, = (line for line in readme if line.startswith('port "rail*"'))
    (drop_ins / "rails.conf").write_text(line)
    host.ctl("reload")
    becomes(lambda: (rail.number("mtu"), rail.pfc()), (9000, [3]), timeout=60)
    assert other.writes() == 0 and host.ports()["nic1"]["observe"]
