"""A whole host in the VM: three rails, a storage bond and a management port, each with its switch."""
import contextlib
import os
import shutil

import frames as f
from harness import DCBCTL, Daemon, Switch, becomes, run, sh
from host import RdmaDevice, brief
from nics import Nic

POLICY = """
port "rail*" { profile = roce-training  role = compute  mtu = 9000  expect { ports = 3  speed = 100G } }
port "rail0" { expect { peer = "leaf-r0-*"  peer-port = "swp1" } }
port "rail1" { expect { peer = "leaf-r1-*" } }
port "rail2" { expect { peer = "leaf-r2-*" } }
port "bond0" { profile = roce  role = storage  mtu = 9000  expect { peer = "leaf-s*" } }
port "bond0" { ignore = {ecn-unverified} }
port "eno1" { observe = true  role = management  ignore = {no-dcb, peer-without-dcbx} }
"""
# Each port's model of NIC, its model of RDMA device, its address, and its switch's name.
PORTS = {
    "rail0": ("mlx5", "ofed", "10.0.0.2/24", "leaf-r0-a"),
    "rail1": ("mlx5", "mlx5", "10.0.1.2/24", "leaf-r1-a"),
    "rail2": ("mlx5", "mlx5", "10.0.2.2/24", "leaf-r2-a"),
    "stor0": ("plain", "plain", None, "leaf-s0"),
    "stor1": ("plain", "plain", None, "leaf-s1"),
    "eno1": ("nodcb", None, "192.0.2.2/24", "management"),
}


class GpuHost:
    def __init__(self, folder):
        self.nic, self.rdma, self.switch = {}, {}, {}
        self.daemon = Daemon(folder, POLICY)
        self.drop_ins = folder / "dcbxd.conf.d"
        self.drop_ins.mkdir()
        sh("modprobe 8021q; modprobe bonding max_bonds=0; ip link add bond0 up type bond mode active-backup"
           " miimon 100; ip address add 10.1.0.2/24 dev bond0")
        for name in PORTS:
            self.plug(name)
        self.start()

    def start(self):
        """Without a state file, so that no limit on interruptions carries over."""
        for folder in (self.daemon.state_dir, self.daemon.kept_dir):
            shutil.rmtree(folder, ignore_errors=True)
        self.daemon.start()
        self.await_green()

    def close(self):
        with contextlib.ExitStack() as stack:
            stack.callback(sh, "ip link del bond0")
            for name in list(self.nic):
                stack.callback(self.unplug, name)
            self.daemon.close()

    def plug(self, name, model=None):
        usual, rdma, address, _ = PORTS[name]
        self.nic[name] = Nic(name, f"sw-{name}", model or usual).load()
        sh(f"ip address add {address} dev {name}" if address else
           f"ip link set {name} down; ip link set {name} master bond0")
        if rdma:
            self.give_rdma(name)
        self.switch[name] = Switch(f"sw-{name}", interval=1)
        self.offer(name)

    def unplug(self, name):
        self.switch.pop(name).close()
        self.nic.pop(name).unload()

    def replace(self, name, model=None):
        self.unplug(name)
        self.plug(name, model)

    def give_rdma(self, name, model=None):
        if name in self.rdma:
            self.rdma[name].remove()
        self.rdma[name] = RdmaDevice(f"roce_{name}", name, model or PORTS[name][1])

    def offer(self, name, *tlvs, switch=None, **options):
        """Without TLVs, the healthy offer."""
        usual = [f.frame_size(9216), *(f.roce_offer() if PORTS[name][1] else [])]
        self.switch[name].say(f.lldp(f.name(switch or PORTS[name][3]), *(tlvs or usual), **options))

    def add_policy(self, text):
        (self.drop_ins / f"{len(os.listdir(self.drop_ins))}.conf").write_text(text + "\n")
        self.daemon.ctl("reload")

    def reset_policy(self):
        for path in self.drop_ins.iterdir():
            path.unlink()
        self.daemon.ctl("reload")

    def type(self, command):
        run("sh", "-ec", f'dcbctl() {{ {DCBCTL} -S {self.daemon.socket} "$@"; }}; {command}')

    def findings(self):
        """(port, id) of those that count, each with the whole finding."""
        reply = self.daemon.ask(command="check")
        listed = [(x["port"] or "dcbxd", x) for x in reply["findings"]]
        listed += [(port["name"], x) for port in reply["ports"] for x in port["findings"]]
        return {(name, x["id"]): x for name, x in listed if not x["accepted"]}

    def is_quiet(self):
        reply = self.daemon.ask(command="show", brief=True)
        return all(port["state"] in ("agreed", "no-dcb") for port in reply["ports"])

    def await_green(self):
        becomes(lambda: list(self.findings()), [], 45)
        becomes(self.is_quiet, True)
        becomes(lambda: brief(self.daemon), "ok")
