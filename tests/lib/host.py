"""A RoCE host in the VM, read from outside, and the sample policies for it."""
import json
import pathlib

from harness import DCBCTL, ROOT, run, sh


def example(name):
    return (ROOT / "conf/examples" / f"{name}.conf").read_text()


def give_address(port="nic0", rail=0):
    """A RoCE port passes the gate only with one. It goes away with the port."""
    sh(f"ip address add 10.9.{rail}.2/24 dev {port}")


class Router:
    """A kernel that answers for gateways. It shares the far end of each cable with the scripted switch."""

    def __init__(self, cleanup):
        sh("modprobe macvlan; ip netns add gateways; ip netns exec gateways sysctl -qw"
           " net.ipv4.conf.all.rp_filter=0 net.ipv4.conf.default.rp_filter=0")
        cleanup.callback(sh, "ip netns del gateways")

    def join(self, far, *gateways):
        sh(f"ip link add link {far} name to-{far} netns gateways type macvlan"
           f"; ip -n gateways link set to-{far} up")
        for gateway in gateways:
            self.add(far, gateway)

    def add(self, far, gateway):
        sh(f"ip -n gateways address add {gateway} dev to-{far} {'nodad' * (':' in gateway)}")

    def remove(self, far, gateway):
        sh(f"ip -n gateways address flush dev to-{far} to {gateway}")


def ecn(card):
    return [[p for p in range(8) if card.number(f"ecn/{side}/enable/{p}")] for side in ("roce_np", "roce_rp")]


def mtu_of(name):
    return int(pathlib.Path("/sys/class/net", name, "mtu").read_text())


def pause(card):
    lines = sh(f"ethtool -a {card.name}").splitlines()
    return [line.split()[-1] for line in lines if line[:2] in ("RX", "TX")]


def egress_map(vlan):
    info = json.loads(sh(f"ip -d -j link show {vlan}"))[0]["linkinfo"]["info_data"]
    return [(entry["from"], entry["to"]) for entry in info.get("egress_qos", [])]


def rdma_cm(device, name):
    """Reads as cma_roce_tos does. None if the daemon has closed the folder meanwhile."""
    folder = pathlib.Path("/sys/kernel/config/rdma_cm", device)
    try:
        folder.mkdir()
        try:
            return (folder / f"ports/1/default_roce_{name}").read_text().strip()
        finally:
            folder.rmdir()
    except OSError:
        return None


def tos(device):
    text = rdma_cm(device, "tos")
    return text and int(text)


def job_variables(host, *args, prefix=()):
    """What a shell has after it has run the output of export nccl."""
    script = run(*prefix, DCBCTL, "-S", host.socket, "export", "nccl", *args).stdout + "env"
    return dict(line.split("=", 1) for line in sh(script).splitlines()
                if line.startswith(("NCCL", "UCX", "NVSHMEM")))


def brief(host, *args):
    """The one-line verdict, which must agree with the exit status."""
    done = host.ctl("check", "--format", "brief", *args, status=None)
    assert done.returncode == (0 if done.stdout == "ok\n" else 1), done
    return done.stdout.strip()


def labels(host):
    lines = host.ctl("export", "nfd").stdout.splitlines()[1:]
    return dict(line.split("/dcbxd.")[1].split("=") for line in lines)


class RdmaDevice:
    """A device of simrdma, judged by what its hardware runs."""

    def __init__(self, name, netdev, model):
        run("simrdma", "add", name, netdev, model)
        self.name, self.folder = name, pathlib.Path("/sys/class/infiniband", name)

    def remove(self):
        if self.folder.exists():
            run("simrdma", "del", self.name)

    def hw(self):
        rows = map(str.split, (self.folder / "sim/hw").read_text().splitlines())
        return {name: int(value) for name, value in rows}

    def writes(self):
        return int((self.folder / "sim/writes").read_text())

    def set(self, name, value):
        (self.folder / name).write_text(f"{value}\n")
