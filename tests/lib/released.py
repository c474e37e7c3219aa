"""One scene, played to version 0.1.0 to make the samples in tests/released, and to this one to compare."""
import frames as f
from harness import ROOT, sh, until

SAMPLES = ROOT / "tests/released"
POLICY = 'port "nic0" { profile = roce-training  buffers = auto  disruptive = hold  %s }\n'
OFFER = [*f.roce_offer(4), f.frame_size(1518), f.management("192.0.2.1"), f.vlan_name(3, "roce")]
# In this order, the dry run has writes to list, and "apply" has held ones.
REQUESTS = [
    {"version": 1, "command": "show"}, {"command": "show", "brief": True, "ports": ["nic0"]},
    {"command": "peer"}, {"command": "check", "dscp": 26}, {"command": "counters"}, {"command": "history"},
    {"command": "capture", "ports": ["nic0"]}, {"command": "metrics"},
    {"command": "show", "ports": ["none"]}, {"command": "dance"}, {"version": 2, "command": "show"},
    {"command": "reload", "dry_run": True}, {"command": "reload"}, {"command": "apply", "ports": ["nic0"]}]


def plug(nic, rdma):
    card = nic("mlx5")
    sh("ip link set nic0 mtu 9000; ip address add 192.0.2.2/24 dev nic0")
    rdma("mlx5")
    return card


def settle(host, card, switch):
    switch.offer(*OFFER)
    until(lambda: card.pfc() == [4] and host.state() == "agreed" and host.port()["settled"])
    until(lambda: any(row["rate"] is not None for row in host.port()["counters"]))


def replies(host):
    """A released client repeats a request that is answered with "again"."""
    def answer(request):
        reply = host.ask(**request)
        return reply.get("error", {}).get("code") != "again" and reply

    host.config.write_text(POLICY % "willing = false  pfc { priorities = 5 }  roce { priority = 5 }")
    return [{"request": request, "reply": until(lambda: answer(request))} for request in REQUESTS]
