"""dcbctl export, for hosts without the agent, for switches and for Kubernetes."""
import calendar
import json
import re
import signal
import subprocess
import time

import pytest

import frames as f
from harness import DCBCTL, becomes, run, sh, stays, until
from importing import imported, notes

TRAINING = 'port "h0" { willing = false  profile = roce-training  mtu = 9000  %s }'
SWITCHES = ["nxos", "eos", "cumulus", "onyx"]
SET = "esxcli system module parameters set"
LABEL = "feature.node.kubernetes.io/dcbxd."


def commands(host, kind, *ports):
    text = host.ctl("export", kind, *ports).stdout
    assert re.search("^[#!] From dcbctl. Review before use: this was not tried on", text, re.M)
    return [line for line in text.splitlines() if line and line[0] not in "#!"]


def in_force(host):
    until(lambda: host.port()["pfc"]["operational"])
    port = host.port()
    return ({feature: port[feature]["operational"] for feature in ("pfc", "ets", "app")},
            {row["name"]: row["value"] for row in port["settings"]},
            {key: port["roce"][key] for key in ("managed", "priority", "dscp", "trust")})


def facing(switch, daemon, name, keys=""):
    host = daemon(TRAINING % keys)
    switch.offer(f.pfc(3), port=name)
    until(lambda: host.port()["neighbors"])
    return host


@pytest.mark.parametrize("keys", [
    "pfc { priorities = {} }",
    "profile = roce-training  mtu = 9000",
    "profile = roce  roce { priority = 5  dscp = 44  ecn = false  cnp-dscp = 56  cnp-priority = 7 }",
    "profile = roce-mixed  roce { trust = pcp }",
    """pfc { priorities = {3, 4}  cable-length = 30  storm-guard = off }
       ets { class 0 { bandwidth = 5  max-rate = 10G } class 7 { priorities = {6, 7}  strict = true }
             class 2 { priorities = {3, 4}  bandwidth = 95 } }
       buffer 0 { size = 32K } buffer 1 { priorities = {3, 4}  size = 256K }
       app { priority 4 { tcp = {3260}  port = {860}  dscp = {0, 63} } priority 1 { default = true }
             priority 3 { udp = {4791}  ethertype = {0x8906} } }""",
], ids=range(5))
def test_mlnx_qos_exported_and_imported_is_the_same_policy(switch, daemon, keys):
    host = daemon('port "h0" { willing = false  %s }' % keys)
    before, script = in_force(host), host.ctl("export", "mlnx_qos").stdout
    run("sh", "-n", input=script)
    assert notes("mlnx_qos", script) == []
    host.stop()
    again = daemon(imported("mlnx_qos", script).stdout)
    assert in_force(again) == before
    assert again.ctl("export", "mlnx_qos").stdout == script


def test_mlnx_qos_has_what_the_switch_offered(switch, daemon):
    host = daemon('port "h0" { profile = roce }')
    switch.offer(f.pfc(4), f.app((f.UDP, 4791, 4)))
    becomes(host.state, "agreed")
    assert commands(host, "mlnx_qos") == [
        "ethtool -A h0 rx off tx off",
        "mlnx_qos -i h0 --trust dscp",
        "mlnx_qos -i h0 --dscp2prio set,34,4",
        "mlnx_qos -i h0 --dscp2prio set,48,6",
        "mlnx_qos -i h0 --prio_tc 0,0,0,0,1,0,2,0 --tcbw 50,50,0,0,0,0,0,0 \\",
        "    --tsa ets,ets,strict,strict,strict,strict,strict,strict",
        "mlnx_qos -i h0 --pfc 0,0,0,0,1,0,0,0",
        "echo 1 > /sys/class/net/h0/ecn/roce_np/enable/4",
        "echo 1 > /sys/class/net/h0/ecn/roce_rp/enable/4",
        "echo 48 > /sys/class/net/h0/ecn/roce_np/cnp_dscp",
        "echo 6 > /sys/class/net/h0/ecn/roce_np/cnp_802p_prio",
        "device=$(ls /sys/class/net/h0/device/infiniband)",
        'cma_roce_mode -d "$device" -m 2',
        'cma_roce_tos -d "$device" -t 138']


def test_a_rate_that_mlnx_qos_cannot_say_is_rounded_up_and_named(switch, daemon):
    host = daemon(TRAINING % "ets { class 0 { bandwidth = 100  max-rate = 500M } }")
    script = host.ctl("export", "mlnx_qos").stdout
    assert "Class 0's 500M is rounded up" in script and "--ratelimit 1,0,0,0,0,0,0,0\n" in script


def test_a_ports_name_is_one_word_of_the_script(daemon, cleanup, folder):
    name = "a';$(>made)"
    run("ip", "link", "add", name, "up", "type", "veth", "peer", "name", "far")
    cleanup.callback(sh, "ip link del far")
    host = daemon('port "a*" { virtual = true  willing = false  pfc { priorities = {3} } }')
    until(host.pfc)
    script = 'ethtool() { :; }; mlnx_qos() { echo "$2"; }\n' + host.ctl("export", "mlnx_qos").stdout
    assert run("sh", "-c", script, cwd=folder).stdout == name + "\n"
    assert not (folder / "made").exists()


@pytest.mark.parametrize("keys, trust, marking", [
    ("", 2, "dscp_force=26"), ("roce { trust = pcp }", 1, "pcp_force=3")])
def test_esxi_in_both_modes(switch, daemon, keys, trust, marking):
    assert commands(facing(switch, daemon, "swp1", keys), "esxi") == [
        f'{SET} -m nmlx5_core -p "pfctx=0x08 pfcrx=0x08 trust_state={trust}" --append',
        f'{SET} -m nmlx5_rdma -p "{marking}" --append',
        "esxcli mellanox uplink ecn rRoceNp enable -u VMNIC",
        "esxcli mellanox uplink ecn rRoceRp enable -u VMNIC"]


def test_what_esxi_cannot_do(switch, veth, daemon):
    veth("h1", "s1")
    host = daemon(TRAINING % "roce { dscp = 59 }" + 'port "h1" { willing = false  profile = roce }')
    until(lambda: all(port["pfc"]["operational"] for port in host.ports().values()))
    assert "ESXi puts DSCP 59 on priority 7, not 3" in host.ctl("export", "esxi", "h0").stdout
    done = host.ctl("export", "esxi", status=1)
    assert done.stdout == "" and "name one" in done.stderr


@pytest.mark.parametrize("kind, name, dscp_lines, pcp_lines", [
    ("nxos", "Ethernet1/7", [
        "class-map type qos match-any DCBXD-Q3\n  match dscp 24-31\n",
        "class-map type qos match-any DCBXD-Q7\n  match dscp 48-55\n",
        "  class type network-qos c-8q-nq3\n    mtu 9216\n    pause pfc-cos 3\n",
        "  class type queuing c-out-8q-q7\n    priority level 1\n",
        "  class type queuing c-out-8q-q3\n    bandwidth remaining percent 80\n    random-detect ",
        "  class type queuing c-out-8q-q-default\n    bandwidth remaining percent 20\n",
        "watch-dog-interval on\ninterface Ethernet1/7\n  mtu 9216\n  priority-flow-control mode on send-tlv\n"
        "  priority-flow-control watch-dog-interval on\n",
    ], ["DCBXD-Q3\n  match cos 3\n"]),
    ("eos", "Ethernet3/1", [
        "qos map dscp 26 to traffic-class 3\nqos map dscp 48 to traffic-class 6\n",
        "dcbx ets qos map cos 3 traffic-class 1\n", "dcbx ets traffic-class 1 bandwidth 80\n",
        "priority-flow-control pause watchdog action drop\ninterface Ethernet3/1\n",
        "   dcbx mode ieee\n   qos trust dscp\n",
        "   priority-flow-control on\n   priority-flow-control priority 3 no-drop\n",
        "   uc-tx-queue 1\n      no priority\n      bandwidth percent 20\n",
        "   uc-tx-queue 3\n      no priority\n      bandwidth percent 80\n      random-detect ecn ",
        "   uc-tx-queue 6\n      priority strict",
    ], ["   qos trust cos\n"]),
    ("cumulus", "swp12s1", [
        "nv set qos mapping dcbxd trust l3\nnv set qos mapping dcbxd dscp 26 switch-priority 3\n",
        "nv set qos pfc dcbxd switch-priority 3\nnv set interface swp12s1 qos pfc profile dcbxd\n",
        "nv set interface swp12s1 qos pfc-watchdog state enable\n",
        "traffic-class 3 mode dwrr\n", "traffic-class 3 bw-percent 80\n", "traffic-class 6 mode strict\n",
        "congestion-control dcbxd traffic-class 3 ecn enable\n", "nv set interface swp12s1 link mtu 9216\n",
    ], ["nv set qos mapping dcbxd trust l2\n", "pcp 3 switch-priority 3\n"]),
    ("onyx", "Eth1/10", [
        "dcb priority-flow-control priority 3 enable\n", "traffic pool roce map switch-priority 3\n",
        "interface ethernet 1/10 qos trust L3\n", "interface ethernet 1/10 traffic-class 3 dcb ets wrr 80\n",
        "interface ethernet 1/10 traffic-class 6 dcb ets strict\n",
        "traffic-class 0 bind switch-priority 7\n",
        "traffic-class 3 congestion-control ecn minimum-absolute 150 maximum-absolute 1500\n",
    ], ["interface ethernet 1/10 qos trust L2\n"]),
], ids=SWITCHES)
def test_the_switch_port_matches_the_host(switch, daemon, kind, name, dscp_lines, pcp_lines):
    host = facing(switch, daemon, name)
    text = "\n".join(commands(host, kind, "h0"))
    assert [lines for lines in dscp_lines if lines not in text] == []
    assert "right format" not in host.ctl("export", kind).stdout
    host.reload(TRAINING % "roce { trust = pcp  ecn = false }")
    text = "\n".join(commands(host, kind, "h0"))
    assert [lines for lines in pcp_lines if lines not in text] == []
    assert "dscp" not in text and "ecn" not in text


@pytest.mark.parametrize("name", [
    "swp1\nreload", "swp1; reboot", "swp1-48", "Ethernet1/1,2", "$(id)1", "uplink"])
def test_a_peers_text_that_is_not_plainly_a_port_stays_out(switch, daemon, name):
    host = daemon(TRAINING % "")
    switch.say(f.lldp(f.name("leaf?\nwrite erase"), f.pfc(3), port=name))
    until(lambda: host.port()["neighbors"])
    for kind in SWITCHES:
        text = host.ctl("export", kind).stdout
        assert "SWITCH_PORT" in "".join(commands(host, kind))
        assert name.split("\n")[0] not in text and "leaf" not in text


def test_eos_marks_on_roces_own_queue_when_it_shares_a_class(switch, daemon):
    host = facing(switch, daemon, "Ethernet1", "ets { class 0 { bandwidth = 100 } }")
    assert "   uc-tx-queue 3\n      random-detect ecn" in host.ctl("export", "eos").stdout


@pytest.mark.parametrize("profile, mode", [("roce", "lossless"), ("roce-lossy", "lossy")])
def test_cumulus_gets_its_own_roce_mode_where_that_fits(switch, daemon, profile, mode):
    host = daemon('port "h0" { willing = false  profile = %s }' % profile)
    switch.offer(port="swp1")
    until(lambda: host.port()["neighbors"])
    lines = commands(host, "cumulus")
    assert f"nv set qos roce mode {mode}" in lines and "dcbxd" not in "".join(lines)
    assert any("watchdog" in line for line in lines) == (mode == "lossless")


def test_sonic_gets_tables_that_refer_only_to_each_other(switch, daemon):
    done = facing(switch, daemon, "Ethernet8").ctl("export", "sonic")
    db = json.loads(done.stdout)
    maps = db["PORT_QOS_MAP"]["Ethernet8"]
    assert (maps["pfc_enable"], db["PORT"]["Ethernet8"]["mtu"]) == ("3", "9216")
    assert [db["DSCP_TO_TC_MAP"][maps["dscp_to_tc_map"]][dscp] for dscp in ("0", "26", "48")] == list("036")
    queue = db["QUEUE"]["Ethernet8|" + db["TC_TO_QUEUE_MAP"][maps["tc_to_queue_map"]]["3"]]
    assert db["SCHEDULER"][queue["scheduler"]] == {"type": "DWRR", "weight": "80"}
    assert db["WRED_PROFILE"][queue["wred_profile"]]["ecn"] == "ecn_all"
    assert db["PFC_WD"]["Ethernet8"]["action"] == "drop" and "not tried on SONiC" in done.stderr


def test_mlnx_qos_gets_sizes_and_map_apart_and_keeps_pause_in_one_direction(switch, daemon):
    host = daemon(TRAINING % "pfc { global-pause = rx }  buffer 0 { size = 32K }"
                  "buffer 1 { priorities = 3  size = 256K }")
    lines = commands(host, "mlnx_qos")
    assert [line for line in lines if "buffer" in line or "ethtool" in line] == [
        "ethtool -A h0 rx on tx off", "mlnx_qos -i h0 --buffer_size 32768,262144,0,0,0,0,0,0",
        "mlnx_qos -i h0 --prio2buffer 0,0,0,1,0,0,0,0"]


def test_two_ports_on_one_switch_must_agree(switch, veth, switch_on, daemon):
    veth("h1", "s1")
    host = daemon(TRAINING.replace("h0", "h0 h1") % "")
    switch.offer(port="swp1")
    switch_on("s1").offer(port="swp2")
    until(lambda: all(port["neighbors"] for port in host.ports().values()))
    assert {f"nv set interface swp{n} link mtu 9216" for n in (1, 2)} <= set(commands(host, "cumulus"))
    host.reload(TRAINING % "" + 'port "h1" { willing = false  profile = roce  mtu = 9500 }')
    assert "face one switch and differ" in host.ctl("export", "cumulus", status=1).stderr
    assert "WARNING: the host's MTU of 9500" in host.ctl("export", "cumulus", "h1").stdout


def test_a_peer_may_name_its_port_in_the_description(switch, daemon):
    host = daemon(TRAINING % "")
    assert "No peer names its port" in host.ctl("export", "eos").stdout
    switch.offer(f.tlv(4, b"swp3"), port="00:00:5e:00:53:01")
    until(lambda: host.port()["neighbors"])
    assert "interface swp3" in commands(host, "eos")
    assert "swp3 is not how EOS names a port" in host.ctl("export", "eos").stdout


def test_the_feature_file_follows_the_ports_and_expires(switch, veth, daemon, folder, cleanup):
    veth("h1", "s1")
    host = daemon('port "h0 h1" { willing = false  profile = roce }')
    path = folder / "features.d/dcbxd"
    path.parent.mkdir()
    writer = subprocess.Popen([DCBCTL, "-S", host.socket, "export", "nfd", "--watch", "-w", path])
    cleanup.callback(writer.kill)

    def labels():
        return path.exists() and re.findall(f"^{LABEL}(loss.*)", path.read_text(), re.M)
    becomes(labels, ["lossless=true", "lossless-ports=2"])
    first = path.read_text().split("\n")[0]
    expiry = calendar.timegm(time.strptime(first, "# +expiry-time=%Y-%m-%dT%H:%M:%SZ"))
    assert 200 < expiry - time.time() <= 300
    sh("ip link set s1 down")
    becomes(labels, ["lossless=false", "lossless-ports=1"])
    host.reload('port "h0 h1" { willing = false  profile = roce  ignore = {link-down} }')
    becomes(labels, ["lossless=true", "lossless-ports=1"])
    host.stop(signal.SIGUSR2)
    stays(labels, ["lossless=true", "lossless-ports=1"], 2.5)
    host.start()
    switch.offer(f.pfc(4))
    becomes(labels, ["lossless=false", "lossless-ports=0"])
    host.reload('port "none" {}')
    assert LABEL + "lossless=false\n" in host.ctl("export", "nfd").stdout
    writer.send_signal(signal.SIGUSR2)
    assert writer.wait() == 0 and list(path.parent.iterdir()) == [path]


def test_only_a_plain_file_is_replaced(switch, daemon, folder):
    host = daemon(TRAINING % "")
    (folder / "link").symlink_to(host.config)
    assert "not a plain file" in host.ctl("export", "nfd", "-w", folder / "link", status=1).stderr
    assert (folder / "link").is_symlink()
    assert "No such file" in host.ctl("export", "nfd", "-w", folder / "no/file", status=1).stderr
