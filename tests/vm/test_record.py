"""dcbctl export conf on NICs that were set by hand at random, judged by dcb, ethtool and sysfs."""
import random

import pytest

import frames as f
from harness import becomes, sh, stays, until
from host import ecn, pause, rdma_cm

PROFILE = """port "nic0" { willing = false  profile = roce-training  mtu = 9000
                          roce { priority = 5  cnp-dscp = 57  force-tos = true } }"""
SET_CM = "d=/sys/kernel/config/rdma_cm/roce0; mkdir $d; echo {} >$d/ports/1/default_roce_{}; rmdir $d"


def ets(rng):
    classes = [0] + [rng.randrange(3) for _ in range(5)] + [1, 2]
    share = rng.randint(1, 99)
    return (f"dcb ets set dev nic0 prio-tc {' '.join(f'{p}:{tc}' for p, tc in enumerate(classes))}"
            f" tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:{share} 1:{100 - share}")


def by_hand(rng, model, device):
    def some(population, most):
        return rng.sample(population, rng.randint(0, most))

    def on_or_off():
        return rng.choice(["on", "off"])

    lossless = some(range(1, 8), 1 if model == "bnxt" else 3)
    commands = [f"ip link set nic0 mtu {rng.choice([1500, 4200, 9000])}",
                f"ethtool -A nic0 rx {on_or_off()} tx {on_or_off()} || true",
                *[ets(rng)] * (model != "mlx5" or rng.random() < 0.7),
                *(f"dcb app add dev nic0 dscp-prio {dscp}:{rng.randrange(8)}"
                  for dscp in some(range(1, 64), 3)),
                *(f"dcb pfc set dev nic0 prio-pfc {p}:on" for p in lossless),
                SET_CM.format(rng.choice([0, 96, 106, 162]), "tos")]
    if model == "mlx5":
        commands += [f"echo {rng.randrange(2)} >/sys/class/net/nic0/ecn/{side}/enable/{p}"
                     for side in ("roce_np", "roce_rp") for p in some(range(8), 4)]
        commands += [f"dcb maxrate set dev nic0 tc-maxrate 0:{rng.choice([0, 40])}Gbit"]
    if device == "ofed":
        commands += [f"echo {rng.choice([-1, 106, 160])} >/sys/class/infiniband/roce0/tc/1/traffic_class"]
    return "; ".join(commands)


def dscp_map(card):
    """On mlx5 a removed entry leaves its DSCP on priority 0, so one with the default takes its place."""
    entries = card.apps()
    return bool(entries), [e for e in entries if card.model != "mlx5" or e[2] != e[1] // 8]


def read(card, device):
    facts = [card.pfc(), card.classes(), card.shares(), dscp_map(card), card.number("mtu"), pause(card),
             rdma_cm("roce0", "tos"), rdma_cm("roce0", "mode"), device.hw()]
    return facts + ([ecn(card), card.dcb("maxrate")] if card.model == "mlx5" else [])


@pytest.mark.parametrize("model, kind, seed", [
    pytest.param(model, kind, seed, marks=[pytest.mark.slow] * (seed > 0))
    for model, kind, seeds in [("mlx5", "ofed", 4), ("mlx5", "mlx5", 4), ("plain", "brcm", 2),
                               ("plain", "intel", 2)] for seed in range(seeds)])
def test_a_record_writes_nothing_undoes_a_profile_and_outlives_the_driver(
        nic, rdma, switch_on, daemon, model, kind, seed):
    card, device = nic(model), rdma(kind)
    commands = by_hand(random.Random(f"{kind}{seed}"), model, kind)
    sh(commands)
    until(card.carrier)
    switch_on("sw0").offer(f.frame_size(9216))
    before, writes = read(card, device), (card.writes(), device.writes())
    host = daemon('port "nic0" { observe = true }')
    until(lambda: host.port()["neighbors"])
    record = host.ctl("export", "conf").stdout
    print(commands, record, sep="\n")

    host.reload(record)
    stays(lambda: (card.writes(), device.writes(), host.port()["nic"]["writes"]), (*writes, 0), 1)

    host.reload(PROFILE)
    becomes(lambda: (card.pfc(), rdma_cm("roce0", "tos"), host.port()["settled"]), ([5], "170", True))
    host.reload(record)
    becomes(lambda: host.ctl("apply", "--all", status=None) and read(card, device), before)

    host.stop()
    device.remove()
    card.unload()
    card.load()
    device = rdma(kind)
    host.start()
    becomes(lambda: host.ctl("apply", "--all", status=None) and read(card, device), before)
