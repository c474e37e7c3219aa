"""The Ansible role, aimed at real daemons. tests/vm/installed.py has the package, the service and jobs."""
import signal

import pytest

import frames as f
from harness import DCBCTL, becomes
from playbook import Rollout

# Each host has one port, which has the host's name.
POLICY = 'port "%s" { willing = false  pfc { priorities = {%s} } }\n'
OLD, NEW = (POLICY % ("{{ inventory_hostname }}", priority) for priority in (4, 3))


@pytest.fixture
def fleet(cabled, daemon):
    """Hosts that are red until they get the new policy."""
    def make(*names):
        hosts = {}
        for name, switch in zip(names, cabled(*names)):
            hosts[name] = daemon(POLICY % (name, 4))
            hosts[name].switch = switch
        return hosts
    return make


@pytest.fixture
def roll(folder):
    def play(hosts, policy, *args, of=None, **variables):
        inventory = {name: {"dcbxd_socket": str(host.socket), "dcbxd_policy_path": str(host.config),
                            **(of or {}).get(name, {})} for name, host in hosts.items()}
        return Rollout(folder, inventory, *args, dcbxd_policy=policy, dcbxd_dcbctl=DCBCTL,
                       dcbxd_install=False, dcbxd_manage_service=False, **variables)
    return play


def state(host):
    """All that the role could have changed."""
    files = {path.name: path.read_text() for path in host.config.parent.glob("dcbxd.conf*") if path.is_file()}
    return files, host.pfc(), host.log.count("the policy was reloaded")


@pytest.mark.slow
def test_check_mode_foretells_the_change_and_a_second_run_makes_none(fleet, roll):
    hosts = fleet("h0")
    host, before = hosts["h0"], state(hosts["h0"])
    foretold = roll(hosts, NEW, "--check")
    assert foretold.outcome == "changed" and "h0: nothing to write" in foretold.text
    assert state(host) == before

    assert roll(hosts, NEW).outcome == "changed"
    files, pfc, reloads = after = state(host)
    assert (files["dcbxd.conf"], pfc, reloads) == (POLICY % ("h0", 3), [3], 1)
    assert [text for name, text in files.items() if name.endswith("~")] == [POLICY % ("h0", 4)]

    assert roll(hosts, NEW).outcome == "ok"
    assert state(host) == after


def test_a_red_host_lets_its_batch_finish_and_stops_the_rest(fleet, roll):
    hosts = fleet("h0", "h1", "h2")
    hosts["h0"].switch.offer(*f.roce_offer(5))
    becomes(lambda: hosts["h0"].port()["pfc"]["peer"]["priorities"], [5])
    before = state(hosts["h2"])
    done = roll(hosts, NEW, dcbxd_serial=2, dcbxd_timeout=1)
    assert done.hosts == {"h0": "failed", "h1": "changed"}
    assert "Lossless priorities differ: 3 here, 5 at the peer." in done.failure
    assert "h1: ok" in done.text and state(hosts["h2"]) == before


@pytest.mark.slow
def test_healthy_hosts_go_in_batches_and_an_unreachable_one_stops_them(fleet, roll):
    hosts = fleet("h0", "h1", "h2", "h3")
    # This stands in for ssh, and fails as ssh does when it cannot connect.
    ssh = hosts["h2"].config.with_name("ssh")
    ssh.write_text("#!/bin/sh\nexit 255\n")
    ssh.chmod(0o755)
    lost = {"h2": {"ansible_connection": "ssh", "ansible_ssh_executable": str(ssh)}}
    assert roll(hosts, NEW, of=lost, dcbxd_serial=[1, 2]).hosts == {
        "h0": "changed", "h1": "changed", "h2": "unreachable"}
    assert [host.pfc() for host in hosts.values()] == [[3], [3], [4], [4]]
    assert roll(hosts, NEW).hosts == {"h0": "ok", "h1": "ok", "h2": "changed", "h3": "changed"}


@pytest.mark.slow
@pytest.mark.parametrize("args, policy, variables, words", [
    ([], "\n" + POLICY % ("h0", 9), {}, "candidate.conf:2:"),
    (["--check"], "\n" + POLICY % ("h0", 9), {}, "candidate.conf:2:"),
    ([], "\n", {}, "must be the text of a policy"),
    ([], NEW, {"dcbxd_fail_on": "never"}, "must be one of: error, warning"),
    ([], NEW, {"dcbxd_package_file": "dcbxd.tar.gz"}, "must end in .deb or .rpm")])
def test_a_mistake_leaves_the_host_as_it_was(fleet, roll, args, policy, variables, words):
    hosts = fleet("h0")
    before = state(hosts["h0"])
    done = roll(hosts, policy, *args, **variables)
    assert done.outcome == "failed" and words in done.failure
    assert state(hosts["h0"]) == before


@pytest.mark.slow
@pytest.mark.parametrize("running", [POLICY % ("h0", 4), POLICY % ("h0", 3) + 'port "x*" { mtu = 9000 }'],
                         ids=["of the port", "of no port"])
def test_a_file_that_is_right_but_not_loaded_is_loaded(fleet, roll, running):
    hosts = fleet("h0")
    host = hosts["h0"]
    host.reload(running)
    host.config.write_text(POLICY % ("h0", 3))
    files, pfc, reloads = state(host)
    assert roll(hosts, NEW, "--check").outcome == "changed" and state(host) == (files, pfc, reloads)
    assert roll(hosts, NEW).outcome == "changed" and state(host) == (files, [3], reloads + 1)
    assert roll(hosts, NEW, "--check").outcome == "ok"


@pytest.mark.slow
def test_a_red_host_fails_although_nothing_changes(fleet, roll):
    hosts = fleet("h0")
    for args in ([], ["--check"]):
        assert "pfc-mismatch" in roll(hosts, OLD, *args, dcbxd_timeout=1).failure


@pytest.mark.slow
def test_the_level_and_the_ports_say_what_is_red(fleet, roll):
    hosts = fleet("h0")
    policy = NEW + 'port "absent" {}\n'
    done = roll(hosts, policy, "--check")
    assert done.outcome == "changed" and "port-missing" in done.text
    assert roll(hosts, policy).outcome == "changed"
    assert "port-missing" in roll(hosts, policy, dcbxd_fail_on="warning").failure
    assert roll(hosts, policy, dcbxd_fail_on="warning", dcbxd_ports=["h0"]).outcome == "ok"


@pytest.mark.slow
def test_a_daemon_that_the_role_may_not_restart_fails_until_it_is_restarted(fleet, roll):
    hosts = fleet("h0")
    policy = 'metrics-listen = "127.0.0.1:9841"\n' + NEW
    for args in (["--check"], []):
        assert "'metrics-listen' takes effect only at a restart" in roll(hosts, policy, *args).failure
    hosts["h0"].restart(signal.SIGUSR2)
    assert roll(hosts, policy).outcome == "ok"


@pytest.mark.slow
def test_no_daemon_or_a_file_that_it_does_not_read_is_no_success(fleet, roll, folder):
    hosts = fleet("h0")
    host = hosts["h0"]
    host.reload(POLICY % ("h0", 3))
    done = roll(hosts, NEW + 'port "h0" { tx-interval = 7 }', dcbxd_policy_path=str(folder / "other.conf"))
    assert "still runs another policy" in done.failure
    host.stop()
    assert "cannot reach dcbxd" in roll(hosts, OLD).failure
    assert host.config.read_text() == POLICY % ("h0", 3)
