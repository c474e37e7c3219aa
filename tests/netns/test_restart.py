"""The verdict is the same from a new daemon's first answer, although the switch has not spoken again."""
import signal
import time

import pytest

import frames as f
from harness import becomes, sh, stays

OFFER = f.roce_offer()
FOLLOW = 'port "h0" { profile = roce  %s }'
# The policy's further keys, the switch's TLVs, and the verdict.
CASES = {
    "healthy": ('expect { peer = "leaf1" }', OFFER, "ok"),
    "frame size": ("", [f.frame_size(1400), *OFFER], "h0:mtu-mismatch"),
    "DSCP": ("app { priority 3 { dscp = 26 } }  willing = false",
             [f.pfc(3), f.app((f.DSCP, 26, 4))], "h0:dscp-mismatch"),
    "refused": ("pfc { require = {3} }", [f.pfc(4)], "h0:offer-refused,pfc-mismatch"),
}


def verdict(host):
    return host.ctl("check", "--fail-on", "error", "--format", "brief", status=None).stdout.strip()


def speak_once(switch, host, tlvs, expected, **options):
    switch.offer(*tlvs, **options)
    becomes(lambda: verdict(host), expected)
    switch.say(None)


@pytest.mark.parametrize("keys, tlvs, expected", CASES.values(), ids=CASES)
def test_restarts_and_a_reload_keep_the_verdict(switch, daemon, keys, tlvs, expected):
    host = daemon(FOLLOW % keys)
    speak_once(switch, host, tlvs, expected)
    for how in (signal.SIGUSR2, signal.SIGKILL, signal.SIGTERM):
        host.restart(how)
        assert verdict(host) == expected
    host.ctl("reload")
    assert verdict(host) == expected


@pytest.mark.parametrize("keys, args", [("observe = true", []), ("", ["--observe"])], ids=["key", "option"])
def test_an_observer_keeps_it_too(switch, daemon, keys, args):
    host = daemon(f'port "h0" {{ {keys} }}', *args)
    speak_once(switch, host, [f.frame_size(1400)], "h0:mtu-mismatch")
    host.restart(signal.SIGUSR2)
    assert verdict(host) == "h0:mtu-mismatch"
    assert [file.suffix for file in host.state_dir.iterdir()] == [".observed" if args else ".json"]


def test_a_link_that_went_down_during_the_stop_may_lead_elsewhere(switch, daemon):
    host = daemon(FOLLOW % CASES["healthy"][0])
    speak_once(switch, host, OFFER, "ok")
    host.stop(signal.SIGUSR2)
    sh("ip link set s0 down; ip link set s0 up")
    host.start()
    becomes(lambda: host.port()["link"], "up")
    stays(lambda: verdict(host), "h0:not-heard", 0.3)
    speak_once(switch, host, OFFER, "ok")


def test_a_frame_lives_on_through_its_repeats_but_not_beyond_its_time(switch, daemon):
    host = daemon(FOLLOW % "")
    switch.offer(*OFFER, ttl=3)
    becomes(lambda: verdict(host), "ok")
    stays(lambda: verdict(host), "ok", 3)
    switch.say(None)
    host.restart(signal.SIGKILL)
    assert verdict(host) == "ok"
    host.stop(signal.SIGKILL)
    time.sleep(3)
    assert verdict(host.start()) == "h0:not-heard"


def test_a_table_full_of_large_frames_does_not_cost_the_peer_its_place(switch, daemon):
    host = daemon(FOLLOW % CASES["healthy"][0])
    speak_once(switch, host, OFFER, "ok")
    for n in range(31):
        switch.send(f.lldp(*[f.tlv(127, bytes([0, 0, 0x5e, n]) + bytes(440))] * 3, port=f"other{n}"))
    becomes(lambda: len(host.port()["neighbors"]), 32)
    host.restart(signal.SIGUSR2)
    assert verdict(host) == "ok" and 1 < len(host.port()["neighbors"]) < 32


def test_a_switch_that_drops_its_pfc_fails_the_port_until_the_operator_says_so(switch, daemon):
    host = daemon(FOLLOW % "")
    speak_once(switch, host, OFFER, "ok")
    speak_once(switch, host, [], "h0:pfc-withdrawn,offer-withdrawn")
    host.restart(signal.SIGKILL)
    assert verdict(host) == "h0:pfc-withdrawn,offer-withdrawn"
    host.ctl("clear", "h0")
    assert verdict(host) == "ok"


def test_one_more_lossless_priority_at_the_switch_is_only_a_warning(switch, daemon):
    host = daemon(FOLLOW % "willing = false")
    switch.offer(f.pfc(3, 4), *OFFER[1:])
    becomes(host.findings, ["pfc-mismatch"])
    assert verdict(host) == "ok"


def test_a_port_that_is_recabled_to_a_silent_switch_does_not_pass_as_before(switch, daemon):
    host = daemon(FOLLOW % CASES["healthy"][0])
    speak_once(switch, host, OFFER, "ok")
    for state in ("down", "up"):
        sh(f"ip link set s0 {state}")
        becomes(lambda: host.port()["link"], state)
    assert verdict(host) == "h0:not-heard"


@pytest.mark.parametrize("which", ["state_dir", "kept_dir"])
def test_a_folder_that_cannot_be_written_is_a_finding_until_it_has_its_files(switch, daemon, which):
    def findings():
        return [(x["id"], x["severity"], str(folder) in x["evidence"])
                for x in host.ask(command="check")["findings"]]

    host = daemon('port "h0" { profile = roce }', start=False, env={"WATCHDOG_USEC": "200000"})
    folder = getattr(host, which)
    folder.write_text("a file is in the way")
    host.start()
    switch.offer(f.pfc(3))
    becomes(findings, [("state-unsaved", "warning", True)])
    folder.unlink()
    becomes(findings, [])
    assert list(folder.glob("*.json"))
