"""dcbctl probe through a VLAN on a bond, which need a kernel whose modules can be loaded."""
import json

from harness import DCBCTL, run, sh, until


def test_a_probe_from_a_port_goes_through_its_bond_and_vlan(nic, daemon, cleanup):
    nic("plain")
    sh("modprobe 8021q; modprobe bonding max_bonds=0; ip netns add far; ip link set sw0 netns far"
       "; ip link add b0 up type bond mode active-backup; ip link set nic0 down; ip link set nic0 master b0"
       "; ip link set b0 mtu 9000; ip link add link b0 name v7 up mtu 2200 type vlan id 7"
       "; ip address add 10.0.0.2/24 dev v7; ip -n far link set sw0 up mtu 9000"
       "; ip -n far link add link sw0 name v7 up type vlan id 7; ip -n far address add 10.0.0.1/24 dev v7"
       "; ip netns exec far sysctl -qw net.ipv4.icmp_ratelimit=0")
    cleanup.callback(sh, "ip link del b0; ip -n far link set sw0 netns 1; ip netns del far")
    host = daemon('port "b0" { profile = roce  willing = false  roce { dscp = 28 } }')
    until(lambda: host.port()["settled"] or host.state() == "local")
    for name in ("nic0", "b0", "v7"):
        result = json.loads(run(DCBCTL, "-S", host.socket, "-j", "probe", name, "10.0.0.1").stdout)
        assert (result["interface"], result["dscp"], result["packet_size"]) == ("v7", 28, 2048 + 60)
