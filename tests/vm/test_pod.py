"""The daemon with exactly the pod's capabilities and mounts."""
import urllib.request

import frames as f
from harness import becomes, sh, status_of, stays, until
from host import ecn, give_address, tos
from pod import Pod

NET_ADMIN_AND_RAW = f"{1 << 12 | 1 << 13:016x}"


def test_the_pod_sets_a_node_up_labels_it_and_is_replaced_unnoticed(nic, switch_on, rxe, folder, cleanup):
    card, switch = nic("mlx5"), switch_on("sw0")
    rxe("rxe0", "nic0")
    give_address()
    switch.offer(f.pfc(4), f.app((f.UDP, 4791, 4)))
    pod = Pod(folder)
    cleanup.callback(sh, "rm -rf /run/dcbxd")
    cleanup.callback(lambda: print(pod.log))
    cleanup.callback(pod.stop)
    features = pod.source("features") / "dcbxd"
    pod.start()
    until(lambda: pod.passes("readinessProbe"))
    until(lambda: features.exists() and "dcbxd.lossless=false\n" in features.read_text())
    assert card.writes() == 0 and switch.heard == []

    pod.set_policy('port "nic0" { profile = roce-training  mtu = 9000 }')
    becomes(lambda: (card.pfc(), ecn(card), tos("rxe0"), card.number("mtu")), ([4], [[4], [4]], 138, 9000))
    becomes(lambda: card.shares()[:2], [20, 80])
    until(lambda: "dcbxd.lossless=true\n" in features.read_text())
    with urllib.request.urlopen("http://127.0.0.1:9841/metrics") as reply:
        assert b'dcbxd_roce_lossless{port="nic0"} 1' in reply.read()
    processes = sorted((status["Uid"][0], status["CapEff"][0])
                       for status in map(status_of, sh("pidof dcbxd").split()))
    assert processes == [("0", NET_ADMIN_AND_RAW), ("65534", "0" * 16)]

    writes, heard = card.writes(), len(switch.heard)
    pod.stop()
    pod.start()
    until(lambda: pod.passes("livenessProbe"))
    stays(lambda: (card.writes(), "dcbxd.lossless=true\n" in features.read_text()), (writes, True), 3)
    assert {(frame.ttl, *frame.pfc) for frame in switch.heard[heard:]} == {(121, 4)}

    switch.offer(f.pfc(4), f.frame_size(1518))
    until(lambda: "dcbxd.lossless=false\n" in features.read_text())
