"""What the policy intends of the host as a whole, and the forms in which callers get the verdict."""
import json
import re
import resource
import socket

import frames as f
from harness import DCBCTL, DCBXD, becomes, run, sh, until
from host import brief, labels

RAILS = 'port "r*" { virtual = true  profile = roce  role = compute }\n'
STORAGE = 'port "st0" { profile = roce  role = storage }\n'


def test_globs_and_roles_choose_ports_and_storage_is_no_odd_rail(cabled, daemon):
    def chosen(*words):
        return [port["name"] for port in json.loads(host.ctl("-j", "show", *words).stdout)["ports"]]

    cabled("r0", "r1")
    cabled("st0", priority=4)
    host = daemon(RAILS + STORAGE)
    becomes(lambda: brief(host), "ok")
    assert [chosen("@compute"), chosen("*0"), chosen("@storage", "r1")] == [
        ["r0", "r1"], ["r0", "st0"], ["r1", "st0"]]
    assert "did you mean 'compute'?" in host.ctl("check", "@compte", status=1).stderr
    assert "export NCCL_IB_TC=106\n" in host.ctl("export", "nccl").stdout
    assert 'dcbxd_link_up{port="st0",role="storage"} 1' in host.ctl("metrics").stdout
    becomes(lambda: host.ports()["r1"]["state"], "agreed")
    sh("ip link set far-r1 down")
    becomes(lambda: brief(host), "r1:link-down,peer-silent")
    assert brief(host, "@storage") == "ok"
    assert {name: value for name, value in labels(host).items() if name.endswith("lossless")} == {
        "lossless": "false", "compute.lossless": "false", "storage.lossless": "true"}


def test_too_few_ports_are_an_error_that_neither_a_reload_nor_a_restart_forgets(cabled, daemon):
    cabled("r0")
    host = daemon(RAILS + 'port "r*" { virtual = true  expect { ports = 2 } }')
    becomes(lambda: brief(host, "--fail-on", "error"), "r*:port-missing")
    host.ctl("reload")
    assert "expects 2 ports, but has 1" in host.ctl("check", status=1).stdout
    cabled("r1")
    becomes(lambda: brief(host), "ok")


def test_a_name_that_never_matched_is_a_warning(cabled, daemon):
    cabled("r0")
    host = daemon(RAILS + STORAGE)
    becomes(lambda: brief(host), "st0:port-missing")
    assert brief(host, "--fail-on", "error") == "ok" and "st0" in host.log
    assert "st0" in host.ctl("reload").stderr
    host.reload(RAILS + 'port "st0" { ignore = {port-missing} }')
    assert brief(host) == "ok"


def test_a_port_that_cannot_be_attached_is_shown_and_tried_again(cabled, daemon):
    cabled("r0")
    host = daemon(RAILS)
    becomes(lambda: brief(host), "ok")
    limits = resource.prlimit(host.nic_process, resource.RLIMIT_NOFILE)
    resource.prlimit(host.nic_process, resource.RLIMIT_NOFILE, (7, limits[1]))
    cabled("r1")
    becomes(lambda: brief(host, "--fail-on", "error"), "r1:port-unmanaged")
    assert "Too many open files" in " ".join(host.ctl("check", status=1).stdout.split())
    resource.prlimit(host.nic_process, resource.RLIMIT_NOFILE, limits)
    becomes(lambda: (brief(host), host.names()), ("ok", ["r0", "r1"]))


def test_nagios_gets_one_line_and_its_four_statuses(cabled, daemon):
    def plugin():
        done = host.ctl("check", "--format", "nagios", status=None)
        assert re.fullmatch(r"DCBX [A-Z]+ - [^|\n]+( \|( \w+=\d+;\d*;\d*;0)+)?\n", done.stdout)
        return done.returncode, done.stdout.split(" |")[0].strip()

    switch, = cabled("r0")
    host = daemon(RAILS + 'port "r0" { expect { peer = "leaf*" } }')
    becomes(plugin, (0, "DCBX OK - 1 port"))
    switch.offer(f.pfc(3, 4, 5), *(tlv for tlv in f.roce_offer() if tlv != f.pfc(3)))
    becomes(plugin, (1, "DCBX WARNING - r0:extra-lossless"))
    switch.say(f.lldp(f.name("a|b\nc"), *f.roce_offer()))
    becomes(plugin, (2, "DCBX CRITICAL - r0:wrong-peer"))
    host.stop()
    assert plugin() == (3, "DCBX UNKNOWN - dcbxd:no-answer")


def test_the_summary_and_wait_never_read_as_healthy_over_an_error(cabled, daemon):
    switch, = cabled("r0")
    switch.offer(*f.roce_offer(), f.frame_size(1400))
    host = daemon(RAILS)
    becomes(lambda: brief(host), "r0:mtu-mismatch")
    assert "agreed" not in host.ctl("show").stdout and "error" in host.ctl("show").stdout
    assert "waiting for these errors to clear: r0:mtu-mismatch" in host.ctl(
        "wait", "--timeout", "0", status=1).stderr


def test_reload_says_whether_the_policy_changed(cabled, daemon):
    def changed(policy):
        host.config.write_text(policy)
        return json.loads(host.ctl("reload", "--json").stdout)["changed"]

    cabled("r0")
    host = daemon(RAILS)
    slower = RAILS + 'port "r0" { tx-interval = 9 }'
    assert [changed(p)
            for p in (RAILS, "# a comment\n" + RAILS, slower, slower)] == [False, False, True, False]


def test_three_silent_mistakes_are_understood_or_warned_of(cabled, daemon, folder):
    cabled("nm0", "nm1", "nm2")
    assert daemon('port "nm[0,1]" { virtual = true }').names() == ["nm0", "nm1"]
    (folder / "short").write_text('port "p" { driver = mlx5  willing = false  pfc { priorities = {5} } }')
    (folder / "pcap").write_bytes(f.pcap([(0, f.lldp(f.pfc(3)))]))
    played = run(DCBCTL, "-j", "replay", folder / "pcap", "-c", folder / "short", "--port", "p",
                 "--driver", "mlx5_core", status=1)
    assert json.loads(played.stdout)["ports"][0]["pfc"]["operational"]["priorities"] == [5]
    (folder / "decimal").write_text('port "p" { app { priority 3 { ethertype = {8915} } } }')
    assert "0x8915" in run(DCBXD, "-t", "-c", folder / "decimal").stderr


def test_the_engine_feeds_systemds_watchdog(daemon, folder, cleanup):
    manager = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    manager.bind(str(folder / "notify"))
    manager.settimeout(30)
    daemon("", env={"NOTIFY_SOCKET": str(folder / "notify"), "WATCHDOG_USEC": "200000"})
    for _ in range(3):
        until(lambda: manager.recv(4096) == b"WATCHDOG=1")
