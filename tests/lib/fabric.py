"""A leaf and spine fabric of Linux routers, each in a namespace. The near host is the caller's own.

    h0 -- leaf1 == spine1, spine2 == leaf2 -- far
"""
import json

from harness import run, sh, until

ROUTERS = ("leaf1", "spine1", "spine2", "leaf2")
# Link n joins two nodes, which get the hosts 1 and 2 of its subnet.
LINKS = {1: ("leaf1", "spine1"), 2: ("leaf1", "spine2"), 3: ("spine1", "leaf2"), 4: ("spine2", "leaf2"),
         9: ("leaf2", "far")}
# For each node, the subnets that it reaches through each gateway, given as (link, host).
ROUTES = [("leaf1", [9], [(1, 2), (2, 2)]), ("leaf1", [3], [(1, 2)]), ("leaf1", [4], [(2, 2)]),
          ("spine1", [9], [(3, 2)]), ("spine1", [0], [(1, 1)]), ("spine2", [9], [(4, 2)]),
          ("spine2", [0], [(2, 1)]), ("leaf2", [0], [(4, 1)]), ("far", [0], [(9, 1)])]


class Fabric:
    def __init__(self, version, cleanup, interface="h0"):
        self.version = version
        sh("mkdir -p /run/netns; mount -t tmpfs none /run/netns")
        cleanup.callback(sh, "umount -l /run/netns")
        for node in (*ROUTERS, "far"):
            sh(f"ip netns add {node}")
            cleanup.callback(sh, f"ip netns del {node}")
            self.sysctl(node, "ipv4.ip_forward=1 ipv6.conf.all.forwarding=1 ipv6.conf.default.accept_dad=0"
                        " ipv4.fib_multipath_hash_policy=1 ipv6.fib_multipath_hash_policy=1"
                        " ipv4.icmp_errors_use_inbound_ifaddr=1 ipv4.icmp_ratelimit=0 ipv6.icmp.ratelimit=0"
                        " ipv4.conf.all.rp_filter=0 ipv4.conf.default.rp_filter=0")
            self.on(node, "ip link set lo up")
        sh(f"ip link add {interface} mtu 9000 up type veth peer name l0 mtu 9000 netns leaf1")
        cleanup.callback(sh, f"ip link del {interface}")
        self.on("leaf1", f"ip link set l0 up; ip address add {self.prefixed(0, 1)} dev l0")
        for n, (a, b) in LINKS.items():
            self.on(a, f"ip link add l{n} mtu 9000 type veth peer name l{n} mtu 9000 netns {b}")
            for host, node in enumerate((a, b), 1):
                self.on(node, f"ip link set l{n} up; ip address add {self.prefixed(n, host)} dev l{n}")
        for node, subnets, gateways in ROUTES:
            hops = " ".join(f"nexthop via {self.address(*gateway)}" for gateway in gateways)
            self.on(node, "; ".join(f"ip route add {self.prefixed(n, 0)} {hops}" for n in subnets))
        self.far = self.address(9, 2)

    def address(self, link, host):
        return f"10.{link}.0.{host}" if self.version == 4 else f"2001:db8:{link + 100}::{host}"

    def prefixed(self, link, host):
        return self.address(link, host) + ("/24" if self.version == 4 else "/64")

    def attach(self, interface):
        """Gives the near host its address there, and waits until the far one answers."""
        sh(f"ip address add {self.prefixed(0, 2)} dev {interface} {'nodad' * (self.version == 6)}"
           f"; ip route add {self.prefixed(9, 0)} via {self.address(0, 1)}")
        until(lambda: run("busybox", "ping", "-c1", "-W1", self.far, status=None).returncode == 0)
        return self

    def on(self, node, command):
        return run("ip", "netns", "exec", node, "sh", "-ec", command).stdout

    def sysctl(self, node, settings):
        self.on(node, "sysctl -qw " + " ".join(f"net.{setting}" for setting in settings.split()))

    def rule(self, node, hook, rule):
        """IP stands for the family's name in nftables."""
        rule = rule.replace("IP", "ip" if self.version == 4 else "ip6")
        self.on(node,
                f"nft 'add table inet t; add chain inet t {hook} {{ type filter hook {hook} priority 0; }}"
                f"; add rule inet t {hook} {rule}'")

    def watch(self, node):
        self.on(node, "nft 'add table inet t; add set inet t seen { type inet_service; flags dynamic; }'")
        self.rule(node, "prerouting", "udp dport 33434 add @seen { udp sport }")

    def source_ports_through(self, node):
        listed = json.loads(self.on(node, "nft -j list set inet t seen"))
        return sorted(listed["nftables"][1]["set"].get("elem", []))
