"""Negotiation against Debian's lldpad, in both roles."""
from harness import becomes, sh, stays, until
from nics import app_entries

ETS = ("tsa=0:ets,1:ets,2:ets,3:strict,4:strict,5:strict,6:strict,7:strict "
       "up2tc=0:0,1:0,2:0,3:1,4:0,5:0,6:2,7:0 tcbw=10,80,10,0,0,0,0,0")


def lossless(peer):
    return [p for p, on in enumerate(peer.dcb("pfc")["prio_pfc"]) if on]


def test_a_willing_dcbxd_follows_lldpad(nic, lldpad, daemon):
    card = nic("plain")
    switch = lldpad("sw0")
    switch.set("ETS-CFG", f"enableTx=yes willing=no {ETS}")
    switch.set("ETS-REC", f"enableTx=yes {ETS}")
    switch.set("PFC", "enableTx=yes willing=no enabled=3")
    for setting in ("enableTx=yes", "app=3,3,4791", "app=3,5,26"):
        switch.set("APP", setting)
    host = daemon('port "nic0" {}')
    becomes(card.apps, [("dscp", 26, 3), ("udp", 4791, 3)])
    becomes(host.state, "agreed")
    assert (card.pfc(), card.shares()[:3]) == ([3], [10, 80, 10])
    assert card.classes() == [0, 0, 0, 1, 0, 0, 2, 0]
    until(lambda: "PFC enabled: 3" in switch.run("-t", "-n"))
    switch.set("PFC", "enabled=4")
    becomes(card.pfc, [4])


def test_a_willing_lldpad_follows_dcbxd(nic, lldpad, daemon):
    nic("plain")
    follower = lldpad("nic0")
    follower.set("ETS-CFG", "enableTx=yes willing=yes")
    follower.set("PFC", "enableTx=yes willing=yes")
    follower.set("APP", "enableTx=yes")
    switch = daemon("""port "sw0" { willing = false  tx-interval = 2
        pfc { priorities = {3} }
        ets { recommend = true  class 0 { bandwidth = 20 }
              class 1 { priorities = {3} bandwidth = 80 } }
        app { priority 3 { udp = {4791} } } }""")
    becomes(lambda: lossless(follower), [3])
    becomes(lambda: follower.dcb("ets")["tc_bw"][:2], [20, 80])
    becomes(lambda: app_entries(follower.dcb("app")), [("udp", 4791, 3)])
    becomes(switch.state, "agreed")


def test_both_willing_with_lldpad_comes_to_rest(nic, lldpad, daemon):
    """Ours is the higher address, so each end wants to copy the other."""
    card = nic("plain")
    sh("ip link set sw0 down; ip link set sw0 address 02:00:00:00:00:01")
    peer = lldpad("sw0")
    peer.set("PFC", "enableTx=yes willing=yes enabled=4")
    host = daemon('port "nic0" { tx-interval = 2 pfc { priorities = {3} } }')
    until(lambda: host.state() == "agreed" and card.pfc() == lossless(peer))
    writes = card.writes()
    stays(card.writes, writes, 7)
    assert card.pfc() == lossless(peer)
    assert host.findings() == ["both-willing"]
