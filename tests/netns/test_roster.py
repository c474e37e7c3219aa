"""The host's own findings: ports that are missing, a policy that is stale, and who reads them."""
import json
import shutil
import signal
import subprocess

import pytest

from harness import ROOT, becomes, run, sh, until
from host import brief, job_variables, labels

RAILS = 'port "r*" { virtual = true  profile = roce  role = compute }\n'
PLAIN = 'port "m0" { dcbx = false }\n'


def gate(host, *ports):
    """The gate's line, once every other reader of the verdict is seen to agree with it."""
    line = brief(host, "--fail-on", "error", *ports)
    ready = line == "ok"
    assert host.ask(command="check", ports=ports)["ready"] is ready
    assert host.ask(command="show", ports=ports)["ready"] is ready
    exported = host.ctl("export", "nccl", *ports, status=0 if ready else 1)
    assert bool(exported.stdout) is ready and (ready or line in exported.stderr)
    if not ports:
        assert labels(host)["lossless"] == str(ready).lower()
        assert f"\ndcbxd_ready {int(ready)}\n" in host.ctl("metrics").stdout
    return line


def reboot(host):
    host.stop(signal.SIGKILL)
    shutil.rmtree(host.state_dir, ignore_errors=True)
    host.start()


def stored(host):
    path = host.kept_dir / "ports.json"
    return {port["name"]: port for port in json.loads(path.read_text())["ports"]} if path.exists() else {}


@pytest.fixture
def rails(cabled, daemon):
    cabled("r0", "r1")
    host = daemon(RAILS)
    becomes(lambda: brief(host), "ok")
    return host


@pytest.fixture
def bereft(rails):
    """r1 has vanished."""
    sh("ip link del r1")
    becomes(lambda: brief(rails), "r1:port-missing")
    return rails


def test_a_vanished_port_fails_through_a_reload_a_restart_and_a_reboot(bereft):
    for step in (lambda: bereft.reload(RAILS), lambda: bereft.restart(signal.SIGUSR2),
                 lambda: reboot(bereft)):
        step()
        becomes(lambda: brief(bereft), "r1:port-missing")
        assert gate(bereft) == "r1:port-missing"
    assert [gate(bereft, word) for word in ("r1", "@compute", "r0")] == ["r1:port-missing"] * 2 + ["ok"]
    assert "r1:port-missing" in bereft.ctl("wait", "--timeout", "0", status=1).stderr
    assert "port-missing" in bereft.ctl("show").stdout and labels(bereft)["compute.lossless"] == "false"
    assert 'dcbxd_host_findings{severity="error"} 1' in bereft.ctl("metrics").stdout


def test_a_port_that_vanished_while_no_daemon_ran_is_missed(rails):
    rails.stop()
    sh("ip link del r1")
    rails.start()
    becomes(lambda: brief(rails), "r1:port-missing")


def test_the_printed_fix_clears_it_for_good_and_says_so(bereft):
    finding, = bereft.ask(command="check")["findings"]
    assert bereft.ctl("clear", "r0").stdout == "There was nothing to clear.\n"
    assert bereft.ctl(*finding["command"].split()[1:]).stdout == "r1: cleared port-missing\n"
    assert gate(bereft) == "ok"
    assert [(event["port"], event["cause"]) for event in bereft.ask(command="history")["events"][-2:]] == [
        ("r1", "link"), ("r1", "clear")]
    assert {event["port"] for event in bereft.ask(command="history", ports=["r0"])["events"]} == {"r0"}
    bereft.restart(signal.SIGTERM)
    becomes(lambda: brief(bereft), "ok")


def test_clear_needs_ports_or_all(bereft):
    assert "too few" in bereft.ctl("clear", status=2).stderr
    assert "takes no port" in bereft.ctl("clear", "--all", "r1", status=2).stderr
    assert "no port 'r7'" in bereft.ctl("clear", "r7", status=1).stderr
    assert bereft.ask(command="clear")["error"]["code"] == "bad-request"
    assert json.loads(bereft.ctl("-j", "clear", "--all").stdout)["cleared"] == [
        {"port": "r1", "findings": ["port-missing"]}]


@pytest.mark.several_users
def test_only_the_privileged_may_clear(bereft):
    request = 'import socket, sys; s = socket.socket(1); s.connect(sys.argv[1]); ' \
              's.send(b\'{"command": "clear", "all": true}\\n\'); print(s.recv(999))'
    assert "denied" in run("/usr/bin/python3", "-c", request, bereft.socket, user=65534).stdout
    assert brief(bereft) == "r1:port-missing"


def test_a_new_card_under_the_same_name_replaces_it(bereft, cabled):
    cabled("r1")
    becomes(lambda: brief(bereft), "ok")


def test_a_port_that_was_here_already_does_not_replace_it_by_taking_its_name(bereft):
    sh("ip link set r0 down; ip link set r0 name r1; ip link set r1 up")
    becomes(lambda: (bereft.names(), brief(bereft)), (["r1"], "r1:port-missing"))


def test_a_port_that_leaves_the_policy_is_forgotten(bereft):
    bereft.reload(RAILS + 'port "r1" { enabled = false }')
    assert gate(bereft) == "ok"
    bereft.reload(RAILS)
    assert gate(bereft) == "ok"


def test_a_rename_is_a_loss_only_if_it_costs_the_port_its_purpose(rails):
    def rename(old, new):
        sh(f"ip link set {old} down; ip link set {old} name {new}; ip link set {new} up")

    rails.reload('port "x*" { virtual = true  dcbx = false }' + RAILS)
    rename("r1", "r5")
    becomes(lambda: (rails.names(), brief(rails, "--fail-on", "error")), (["r0", "r5"], "ok"))
    rename("r5", "x5")
    becomes(lambda: (rails.names(), brief(rails, "--fail-on", "error")), (["r0", "x5"], "r5:port-missing"))
    rails.ctl("clear", "r5")
    becomes(lambda: set(stored(rails)), {"r0"})
    assert gate(rails) == "ok"


def test_a_name_that_udev_replaces_before_the_port_is_up_was_never_a_rail(rails, cleanup):
    sh("ip link add r9 type veth peer name far9")
    cleanup.callback(sh, "ip link del far9")
    becomes(rails.names, ["r0", "r1", "r9"])
    sh("ip link set r9 name management")
    becomes(lambda: brief(rails), "ok")


def test_virtual_interfaces_that_come_and_go_are_not_missed(rails, cabled):
    rails.reload(RAILS + 'port "r0 pod*" { virtual = true }')
    cabled("pod1")
    becomes(rails.names, ["pod1", "r0", "r1"])
    sh("ip link del pod1")
    becomes(rails.names, ["r0", "r1"])
    assert brief(rails) == "ok"


@pytest.mark.parametrize("key, line, gated", [("ignore", "ok", "ok"), ("warn", "r1:port-missing", "ok")])
def test_the_policy_sets_the_level_and_the_export_still_names_the_loss(bereft, key, line, gated):
    bereft.reload(RAILS + 'port "r*" { virtual = true  %s = {port-missing} }' % key)
    assert (brief(bereft), gate(bereft)) == (line, gated)
    assert "r1 has disappeared" in bereft.ctl("export", "nccl").stderr
    bereft.ctl("clear", "r1")


def test_fail_makes_an_error_of_a_name_that_never_matched(rails):
    rails.reload('port "r0 st0" { fail = {port-missing} }' + RAILS)
    assert gate(rails) == "st0:port-missing"


@pytest.mark.parametrize("spoil, reason", [
    (lambda text: text[:len(text) // 2], "not valid JSON"),
    (lambda text: "", "empty"),
    (lambda text: text.replace('"version":1', '"version":2'), "later release"),
    (lambda text: text.replace('"machine":"', '"machine":"1'), "another machine"),
    (lambda text: text.replace('"veth"', '"wifi"'), "out of range"),
], ids=["cut", "empty", "later", "foreign", "field"])
def test_a_damaged_or_foreign_list_is_set_aside(bereft, spoil, reason):
    bereft.stop()
    path = bereft.kept_dir / "ports.json"
    path.write_text(spoilt := spoil(path.read_text()))
    bereft.start()
    becomes(lambda: (brief(bereft), set(stored(bereft))), ("ok", {"r0"}))
    assert (bereft.kept_dir / "ports.json.rejected").read_text() == spoilt
    assert [line for line in bereft.log.splitlines() if line.startswith("warning") and reason in line]


def test_a_list_that_cannot_be_written_is_said_and_written_later(cabled, daemon):
    cabled("r0")
    host = daemon(RAILS, start=False, env={"WATCHDOG_USEC": "200000"})
    host.kept_dir.write_text("a file is in the way")
    host.start()
    until(lambda: "cannot write the list of ports" in host.log)
    host.kept_dir.unlink()
    becomes(lambda: set(stored(host)), {"r0"})
    assert host.log.count("cannot write the list of ports") == 1


def test_a_list_that_is_longer_than_one_message_is_whole(daemon, cleanup):
    names = {f"r{n}" for n in range(400)}
    run("ip", "-b", "-", input="".join(f"link add r{n} group 7 type veth peer name r{n + 200}\n"
                                       for n in range(200)))
    cleanup.callback(sh, "ip link del group 7")
    host = daemon(RAILS)
    host.stop()
    assert set(stored(host)) == names and (host.kept_dir / "ports.json").stat().st_size > 98304


def test_with_every_port_lent_the_host_is_ready_and_a_job_on_it_gets_nothing(rails, cleanup):
    pod = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; read -r line"], stdin=subprocess.PIPE,
                           stdout=subprocess.PIPE)
    cleanup.enter_context(pod).stdout.readline()
    sh(f"ip link set r0 netns {pod.pid}; ip link set r1 netns {pod.pid}")
    becomes(rails.names, [])
    assert brief(rails) == "ok" and labels(rails)["lossless-ports"] == "2"
    assert "DCBX OK - 2 ports" in rails.ctl("check", "--format", "nagios").stdout
    assert "in this network namespace" in rails.ctl("export", "nccl", status=1).stderr
    assert job_variables(rails, prefix=("nsenter", "-n", "-t", pod.pid))["NCCL_IB_TC"] == "106"
    rails.reload(RAILS + 'port "r1" { fail = {port-lent} }')
    assert gate(rails) == "r1:port-lent"


def test_a_policy_for_roce_fails_a_host_without_a_port_for_it(cabled, daemon):
    cabled("m0")
    host = daemon(RAILS + 'port "m0" {}')
    becomes(host.state, "agreed")
    assert gate(host) == gate(host, "@compute") == "dcbxd:no-roce-port"
    host.ctl("wait", "--timeout", "0", status=1)
    cabled("r0")
    becomes(lambda: brief(host), "ok")


@pytest.mark.parametrize("policy", [
    "", 'port "iscsi*" { app { priority 4 { tcp = {3260} } } }', RAILS + 'port "r*" { profile = none }',
    RAILS + 'port "r*" { enabled = false }', RAILS + 'port "*" { ignore = {port-missing} }',
    RAILS + 'port "r*" { warn = {no-roce-port} }'], ids=range(6))
def test_a_host_that_needs_no_roce_passes_and_has_no_marks_to_export(cabled, daemon, policy):
    cabled("m0")
    host = daemon(policy + PLAIN)
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")
    assert "no port carries RoCE" in host.ctl("export", "nccl", status=1).stderr
    assert labels(host)["lossless"] == "false"


def test_files_that_differ_from_what_runs_are_a_warning_until_they_do_not(rails):
    drop_in = rails.config.with_suffix(".conf.d") / "late.conf"
    drop_in.parent.mkdir()
    rails.config.write_text("# Rails.\n" + RAILS.replace("profile = roce  role = compute",
                                                         "role = compute\n profile = roce"))
    assert brief(rails) == "ok"
    drop_in.write_text('port "r0" { mtu = 4200 }')
    assert (brief(rails), gate(rails)) == ("dcbxd:policy-stale", "ok")
    drop_in.unlink()
    assert brief(rails) == "ok"
    rails.config.write_text(RAILS.replace("roce", "roce-mixed"))
    assert 'id="policy-stale"' in rails.ctl("metrics").stdout
    rails.ctl("reload", "--dry-run")
    finding, = rails.ask(command="check")["findings"]
    rails.ctl(*finding["command"].split()[1:])
    becomes(lambda: brief(rails), "ok")


def test_a_refused_reload_is_named_and_can_fail_the_gate(rails):
    good = RAILS + 'port "r0" { fail = {policy-stale} }'
    rails.reload(good)
    rails.config.write_text(good + "\nport r0 { mut = 9000 }")
    rails.ctl("reload", status=1)
    assert gate(rails) == "dcbxd:policy-stale"
    assert "dcbxd.conf:3: unknown key 'mut'" in rails.ask(command="check")["findings"][0]["evidence"]
    rails.config.unlink()
    assert "the policy is gone" in rails.ask(command="check")["findings"][0]["evidence"]
    rails.config.write_text(good)
    assert gate(rails) == "ok"


def test_a_key_that_needs_a_restart_stays_stale_after_a_reload(rails):
    rails.reload('user = "root"\n' + RAILS)
    finding, = rails.ask(command="check")["findings"]
    assert (finding["id"], finding["fix"]) == ("policy-stale", "Restart dcbxd.")


def test_a_drop_in_takes_effect_beside_the_packaged_file(cabled, daemon):
    cabled("r0", "r1", "m0")
    host = daemon((ROOT / "conf/package/dcbxd.conf").read_text(), "r0", "r1", "m0", start=False)
    drop_in = host.config.with_suffix(".conf.d") / "site.conf"
    drop_in.parent.mkdir()
    drop_in.write_text('port "r0" { profile = roce-training  mtu = 9000  role = compute }')
    host.start()
    for names, observed in (("r0", [True, False, True]), ("r*", [True, False, False])):
        drop_in.write_text('port "%s" { profile = roce-training  mtu = 9000  role = compute }' % names
                           + 'port "m0" { ignore = {link-down}  expect { speed = 1G } }')
        host.ctl("reload")
        assert [port["observe"] for port in host.ports().values()] == observed


def test_rails_that_may_disagree_are_exported_only_by_name(cabled, daemon):
    cabled("r0")
    cabled("r1", priority=4)
    host = daemon(RAILS + 'port "r0 r1" { ignore = {ports-disagree} }')
    becomes(lambda: brief(host), "ok")
    assert "name the ports" in host.ctl("export", "nccl", status=1).stderr
    assert job_variables(host, "r1")["NCCL_IB_TC"] == "138"
