"""A running job is never hurt: real jobs on the drivers' own code, judged by the job and the firmware."""
import json
import pathlib
import shutil
import signal
import time

import pytest

import frames as f
import jobs
import released
from harness import DCBXD, becomes, run, sh, stays, until
from jobs import README_POLICY, Job, assert_unhurt, assert_waits_for

HOLD = README_POLICY.replace("}", "disruptive = hold }", 1)
idle_and_hold = pytest.mark.parametrize("policy", [
    pytest.param(README_POLICY, id="idle", marks=pytest.mark.slow), pytest.param(HOLD, id="hold")])


@pytest.fixture
def rails(realnic, switch_on, cleanup):
    return lambda *drivers: jobs.rails(realnic, switch_on, cleanup, drivers or jobs.DRIVERS)


def move(host, running, priority):
    for job in running:
        job.cable.offer(priority)
    until(lambda: all(port["pfc"]["peer"]["priorities"] == [priority] for port in host.ports().values()))
    assert_unhurt(running, 1.5)


def assert_all_wait(host, running):
    for job in running:
        assert_waits_for(host, job.card, f"rping (pid {job.client.pid})")


def assert_follows_once_idle(host, running, priority):
    """Nothing here asks the daemon, since a question could be what makes it look."""
    for job in running:
        job.end()
    ended = time.monotonic()
    time.sleep(jobs.IDLE - 5)
    assert [job.card.flaps() for job in running] == [job.flaps for job in running]
    until(lambda: all(job.cable.runs(priority) for job in running), ended + jobs.CATCH_UP - time.monotonic())
    print(f"the NICs had the switch's values {time.monotonic() - ended:.1f} s after the job's end")
    jobs.settle(host, [job.cable for job in running], priority)


def test_a_job_runs_untouched_through_moves_reloads_restarts_and_upgrades(rails, daemon):
    cabled = rails()
    host = daemon(README_POLICY)
    running = jobs.start_on_each(host, cabled)
    for priority in (5, 3, 4):
        move(host, running, priority)
    assert_all_wait(host, running)
    for policy in (README_POLICY.replace("9000", "4200"), README_POLICY):
        host.reload(policy)
        assert_unhurt(running, 1.5)
    for how in (signal.SIGUSR2, signal.SIGKILL):
        host.restart(how)
        assert_all_wait(host, running)
        assert_unhurt(running, 1)
    for release in released.RELEASES:
        host.stop(signal.SIGUSR2)
        shutil.rmtree(host.kept_dir, ignore_errors=True)
        for rail in cabled:
            sample = released.SAMPLES / release / f"state-{rail.card.driver}.json"
            released.install_state(host, rail.card, sample)
        assert_all_wait(host.start(), running)
        assert_unhurt(running, 1)
    assert "state file" not in host.log
    assert [job.marks() for job in running] == [{26}] * 3
    assert_follows_once_idle(host, running, 4)


if released.BUILD:
    def test_a_job_runs_untouched_through_an_upgrade_from_the_released_program(rails, daemon):
        cabled = rails()
        host = released.start(daemon(jobs.OLDER_POLICY, start=False), released.BUILD + "/dcbxd")
        running = jobs.start_on_each(host, cabled)
        host.restart(signal.SIGUSR2)
        assert_unhurt(running, 7)
        move(host, running, 4)
        assert_follows_once_idle(host, running, 4)


def test_apply_forces_the_change_and_says_whom_it_hurts(rails, daemon):
    """This also shows that the judge sees both kinds of harm."""
    rail, = rails("mlx5")
    host = daemon(README_POLICY)
    jobs.settle(host, [rail], 3)
    job = Job(rail)
    move(host, [job], 4)
    assert_all_wait(host, [job])
    port, = json.loads(host.ctl("apply", "-j", "rail0").stdout)["ports"]
    assert jobs.users_of(port) == [job.user]
    until(lambda: rail.runs(4))
    assert [*job.harm()] == ["the link was interrupted", "its DSCP 26 is on the lossy priority 3"]


@idle_and_hold
def test_a_link_that_something_else_bounces_does_not_let_a_change_in_under_a_job(rails, daemon, policy):
    rail, = rails("mlx5")
    host = daemon(README_POLICY)
    jobs.settle(host, [rail], 3)
    host.reload(policy)
    job = Job(rail)
    move(host, [job], 4)
    rail.card.replug()
    assert_unhurt([job], 7)
    assert_all_wait(host, [job])


@idle_and_hold
def test_the_first_set_up_waits_for_a_job_that_runs_lossy_today(rails, daemon, policy):
    rail, = rails("mlx5")
    job = Job(rail)
    host = daemon(policy)
    before = job.progress()
    stays(lambda: (rail.card.flaps(), rail.card.pfc(), jobs.tos(rail.device) or 0), (0, [], 0), 7)
    assert job.progress() > before
    assert_all_wait(host, [job])


@pytest.mark.parametrize("keys", [
    pytest.param("", id="idle", marks=pytest.mark.slow), pytest.param("disruptive = hold", id="hold")])
def test_an_upgrade_leaves_congestion_control_and_marks_alone_under_a_job(nic, rdma, daemon, cleanup, keys):
    """0.1.0 knew none of the vendors' files. Their devices have no verbs, so the job opens a second one."""
    host = daemon('port "ice bnxt" { profile = roce-training  mtu = 9000  %s }' % keys, start=False)
    cards, devices = [nic(driver, driver, f"sw_{driver}") for driver in ("ice", "bnxt")], []
    for n, (card, model) in enumerate(zip(cards, ("intel", "brcm"))):
        released.leave_as_first_release(host, card)
        devices.append(rdma(model, card.name, f"roce{n}"))
        jobs.Context(cleanup, jobs.add_device(cleanup, f"rxe{n}", card.name)).open()
        jobs.set_tos(devices[-1].name, 106)
    before = [part.writes() for part in cards + devices]
    host.start()
    stays(lambda: [part.writes() for part in cards + devices], before, 7)
    for card in cards:
        assert_waits_for(host, card, "(pid ")
        host.ctl("apply", card.name)
    becomes(lambda: (devices[0].hw()["roce_dcqcn_enable"], devices[1].hw()["cc_mode"]), (1, 1))


def test_a_job_that_starts_while_a_write_waits_for_the_kernels_lock_is_not_hurt(rails, nic, daemon, cleanup):
    rail, = rails("mlx5")
    slow = nic("mlx5", "slow", "sw_slow")
    host = daemon(README_POLICY)
    jobs.settle(host, [rail], 3)
    context, flaps = jobs.Context(cleanup, rail.device), rail.card.flaps()
    slow.set(delay_ms=3000)
    tool = jobs.spawn(cleanup, "dcb", "pfc", "set", "dev", "slow", "prio-pfc", "3:on")
    until(lambda: slow.number("sim/commands"))
    rail.offer(4)
    time.sleep(1)
    context.open()
    assert tool.poll() is None
    slow.set(delay_ms=0)
    tool.wait()
    stays(lambda: (rail.card.flaps(), rail.runs(3)), (flaps, True), 2)
    assert_waits_for(host, rail.card, "(pid ")


@pytest.mark.slow
def test_a_job_that_starts_while_its_port_waits_behind_a_slow_nic_is_not_hurt(rails, daemon, cleanup):
    slow, rail = rails("mlx5", "mlx5")
    host = daemon(README_POLICY)
    jobs.settle(host, [slow, rail], 3)
    context, flaps = jobs.Context(cleanup, rail.device), rail.card.flaps()
    slow.card.set(delay_ms=3000, commands=0)
    slow.offer(4)
    until(lambda: slow.card.number("sim/commands"))
    rail.offer(4)
    time.sleep(1)
    context.open()
    slow.card.set(delay_ms=0)
    until(lambda: slow.runs(4))
    stays(lambda: (rail.card.flaps(), rail.runs(3)), (flaps, True), 2)
    assert_waits_for(host, rail.card, "(pid ")


def test_roce_on_the_priority_of_unmarked_traffic_is_refused(rails, daemon):
    rail, = rails("mlx5")
    host = daemon(README_POLICY)
    jobs.settle(host, [rail], 3)
    writes = rail.card.writes()
    rail.offer(0)
    becomes(lambda: (host.state(), rail.card.writes()), ("refused", writes), 10)
    assert "priority 0, where all unmarked traffic" in host.log
    host.reload(README_POLICY.replace("}", "roce { priority = 0 } }", 1))
    until(lambda: rail.card.pfc() == [0])


def enslave(master, members):
    jobs.batch(*(f"link set {member} {step}" for member in members for step in ("down", f"master {master}")))


class Bond:
    """Two members at rest with PFC on 3. Under LACP each faces a switch of its own, or both face one."""

    def __init__(self, nic, switch_on, cleanup, mode, leaves=0):
        self.cards = [nic("mlx5", f"nic{n}", f"sw{n}") for n in range(2)]
        sh("modprobe bonding max_bonds=0")
        self.join(cleanup, "bond0", mode, ["nic0", "nic1"])
        for n in range(leaves):
            self.join(cleanup, f"leaf{n}", mode, ["sw0", "sw1"][n::leaves])
        self.switches = [switch_on(card.far) for card in self.cards]
        self.offer(3)

    @staticmethod
    def join(cleanup, name, mode, members):
        jobs.batch(f"link add {name} up type bond mode {mode} miimon 100")
        enslave(name, members)
        cleanup.callback(run, "ip", "link", "del", name)

    def offer(self, priority):
        for switch in self.switches:
            switch.offer(f.pfc(priority))

    def look(self):
        """The first is read twice, since it may come back while the second is being read."""
        first, second = self.cards
        assert first.carrier() or second.carrier() or first.carrier(), "no member works"
        return [(card.pfc(), card.carrier()) for card in self.cards]

    def members(self):
        listed = json.loads(run("ip", "-d", "-j", "link", "show", "master", "bond0").stdout)
        return [link["linkinfo"]["info_slave_data"] for link in listed]

    def settle(self, daemon, policy='port "nic*" {}', managed=2):
        for card in self.cards:
            run("dcb", "pfc", "set", "dev", card.name, "prio-pfc", "3:on")
        until(lambda: all(member["mii_status"] == "UP" for member in self.members()))
        host = daemon(policy)
        becomes(lambda: [port["state"] for port in host.ports().values()], ["agreed"] * managed)
        return host


@pytest.mark.parametrize("policy, managed", [
    pytest.param('port "nic*" {}', 2, id="both-managed", marks=pytest.mark.slow),
    pytest.param('port "nic0" { disruptive = allow }', 1, id="one-managed")])
def test_a_bonds_last_working_member_waits_until_the_other_is_back(nic, switch_on, daemon, cleanup, policy,
                                                                   managed):
    bond = Bond(nic, switch_on, cleanup, "active-backup")
    host = bond.settle(daemon, policy, managed)
    bond.cards[1].set(cable=0)
    bond.switches[0].offer(f.pfc(4))
    stays(bond.look, [([3], 1), ([3], 0)], 3)
    assert_waits_for(host, bond.cards[0], "last working member")
    bond.cards[1].set(cable=1)
    until(bond.cards[1].carrier)
    becomes(bond.look, [([4], 1), ([3], 1)])


@pytest.mark.slow
def test_a_teams_last_member_with_a_link_waits_too(nic, switch_on, daemon, cleanup):
    card, other = nic("mlx5"), nic("mlx5", "nic1", "sw1")
    sh("modprobe team; ip link add team0 up type team")
    cleanup.callback(sh, "ip link del team0")
    other.set(cable=0)
    enslave("team0", ["nic0", "nic1"])
    until(card.carrier)
    switch_on("sw0").offer(f.pfc(4))
    assert_waits_for(daemon('port "nic0" {}'), card, "last working member")
    assert card.flaps() == 0
    other.set(cable=1)
    becomes(card.pfc, [4])


@pytest.mark.slow
def test_a_bonds_second_member_waits_for_a_link_that_takes_40_s_to_return(nic, switch_on, daemon, cleanup):
    bond = Bond(nic, switch_on, cleanup, "active-backup")
    bond.settle(daemon)
    for card in bond.cards:
        card.set(flap_ms=40000)
    bond.offer(4)
    becomes(lambda: [pfc for pfc, _ in bond.look()], [[4], [4]], timeout=80)


@pytest.mark.slow
@pytest.mark.parametrize("leaves", [1, 2], ids=["one-aggregator", "standby-aggregator"])
def test_an_lacp_member_bounces_only_if_the_other_has_a_partner(nic, switch_on, daemon, cleanup, leaves):
    def states():
        return [set(member["ad_actor_oper_port_state_str"]) for member in bond.members()]

    bond = Bond(nic, switch_on, cleanup, "802.3ad lacp_rate fast", leaves)
    host = bond.settle(daemon)
    until(lambda: sum("distributing" in state for state in states()) == 3 - leaves)
    own = next(n for n, state in enumerate(states()) if "distributing" in state)
    card, other = bond.cards[own], bond.cards[1 - own]
    leaf = pathlib.Path("/sys/class/net", other.far, "master").resolve().name
    jobs.batch(f"link set {other.far} nomaster", f"link set {other.far} up")
    until(lambda: other.carrier() and "defaulted" in states()[1 - own])
    bond.switches[own].offer(f.pfc(4))
    stays(card.pfc, [3], 5)
    assert_waits_for(host, card, "last working member")
    enslave(leaf, [other.far])
    becomes(card.pfc, [4])


def reboot(host, cards):
    """The NICs come back as they were made, and down. Of the host only the kept folder is left."""
    host.stop()
    shutil.rmtree(host.state_dir)
    for card in cards:
        card.unload()
        card.load()
        run("ip", "link", "set", card.name, "down")


def kept_file(host, card):
    return host.kept_dir / released.state_path(host, card).name


def agree_on_4(host, cards, switch_on):
    for card in cards:
        switch_on(card.far).offer(*f.roce_offer(4), f.frame_size(9216))
    becomes(lambda: [(card.pfc(), card.number("mtu"), card.carrier()) for card in cards],
            [([4], 9000, 1)] * len(cards))
    until(lambda: all(port["state"] == "agreed" and port["settled"] for port in host.ports().values()))


def test_a_reboot_costs_no_bounce_and_no_route(nic, switch_on, daemon):
    cards = [nic(driver, f"rail{n}", f"sw{n}") for n, driver in enumerate(("mlx5", "ice", "bnxt"))]
    host = daemon(README_POLICY)
    agree_on_4(host, cards, switch_on)
    reboot(host, cards)
    host.start()
    becomes(lambda: [card.pfc() for card in cards], [[4]] * 3, 15)
    # ice has opened its port for the writes, so it gives the absent switch 35 s to speak.
    becomes(lambda: [port["waits_for"] for port in host.ports().values()], [None] * 3, 45)
    flaps = [card.flaps() for card in cards]
    jobs.batch(*(f"link set {card.name} up" for card in cards), "address add 192.0.2.2/24 dev rail1",
               "route add 198.51.100.0/24 via 192.0.2.1")
    agree_on_4(host, cards, switch_on)
    stays(lambda: [card.flaps() for card in cards], flaps, 2)
    assert "198.51.100.0/24" in sh("ip route")


@pytest.mark.slow
@pytest.mark.parametrize("command, switch_speaks", [("rollback", True), ("pause", False)])
def test_a_pause_outlives_reboots_and_so_does_its_end(nic, switch_on, daemon, command, switch_speaks):
    paused, other = cards = [nic("mlx5", f"rail{n}", f"sw{n}") for n in range(2)]
    host = daemon(README_POLICY)
    if switch_speaks:
        agree_on_4(host, cards, switch_on)
    host.ctl(command, "rail0")
    for link in ("down", "up"):
        reboot(host, cards)
        jobs.batch(*(f"link set {card.name} {link}" for card in cards))
        host.start()
        becomes(lambda: other.number("mtu"), 9000, 60)
        stays(lambda: (paused.writes(), host.ports()["rail0"]["writing"]), (0, "paused"), 3)
    host.ctl("resume", "rail0")
    reboot(host, cards)
    host.start()
    becomes(lambda: paused.number("mtu"), 9000, 60)


@pytest.mark.parametrize("fault", ["damaged", "foreign"])
def test_a_bad_kept_file_is_set_aside_and_causes_no_write(nic, switch_on, daemon, fault):
    cards = [nic("mlx5", f"rail{n}", f"sw{n}") for n in range(2)]
    host = daemon('port "rail*" { mtu = 9000 }')
    agree_on_4(host, cards, switch_on)
    good, bad = (kept_file(host, card) for card in cards)
    until(lambda: good.exists() and bad.exists())
    host.config.write_text('port "rail*" {}')
    reboot(host, cards)
    content = good.read_bytes() if fault == "foreign" else bad.read_bytes()[:-20]
    bad.write_bytes(content)
    host.start()
    becomes(cards[0].pfc, [4], 15)
    stays(cards[1].writes, 0, 1.5)
    assert [path.read_bytes() for path in host.kept_dir.glob("*.rejected")] == [content]
    assert bad.name in host.log and not bad.exists()


@pytest.fixture
def default_policy(cleanup, daemon):
    """The path that is read without -c, and a function that starts a daemon on it."""
    def start(*args):
        host = daemon("", *args, start=False)
        host.command = [word for word in host.command if word not in ("-c", host.config)]
        return host.start()

    path = pathlib.Path(run(DCBXD, "--help").stdout.split("(")[1].split(")")[0])
    drop_ins = path.with_suffix(".conf.d")
    drop_ins.mkdir(parents=True)
    cleanup.callback(shutil.rmtree, drop_ins)
    cleanup.callback(path.unlink, missing_ok=True)
    return path, drop_ins / "rails.conf", start


def test_with_no_policy_only_a_port_that_is_named_is_written_to(nic, switch_on, default_policy):
    path, _, start = default_policy
    card, switch = nic("mlx5"), switch_on("sw0")
    switch.offer(f.pfc(4))
    host = start()
    until(lambda: host.port()["neighbors"])
    host.ctl("reload")
    stays(lambda: (card.writes(), switch.heard), (0, []), 1.5)
    assert "observe = true" in run(DCBXD, "-t", "-v").stdout
    host.stop()
    start("nic0")
    becomes(card.pfc, [4])
    path.symlink_to("/nowhere")
    assert "No such file" in run(DCBXD, "-t", status=1).stderr


@pytest.mark.parametrize("loss", [
    "file", *(pytest.param(loss, marks=pytest.mark.slow)
              for loss in ("file-beside-drop-in", "link", "last-drop-in"))])
def test_a_reload_that_finds_the_policy_gone_is_refused(nic, switch_on, default_policy, folder, loss):
    path, drop_in, start = default_policy
    observed, managed = nic("mlx5"), nic("mlx5", "nic1", "sw1")
    switch_on("sw0").offer(f.pfc(4))
    lost = {"link": folder / "target", "last-drop-in": drop_in}.get(loss, path)
    lost.write_text('port "nic0" { observe = true }  port "nic1" {}')
    if loss == "link":
        path.symlink_to(lost)
    if loss == "file-beside-drop-in":
        drop_in.write_text('port "nic0" { profile = roce }')
    host = start("--auto-reload")
    lost.unlink()
    for how in (["reload", "--dry-run"], ["reload"]):
        assert "the policy is gone" in host.ctl(*how, status=1).stderr
    host.process.send_signal(signal.SIGHUP)
    # One is dcbctl's, one the signal's, and one the watch's.
    becomes(lambda: host.log.count("the old policy stays"), 3)
    # The root process, which reads the policy for itself, must still allow this write.
    switch_on("sw1").offer(f.pfc(5))
    becomes(managed.pfc, [5])
    assert observed.writes() == 0
    lost.write_text('port "nic*" { pfc { willing = true } }')
    becomes(observed.pfc, [4])
