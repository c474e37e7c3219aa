"""Where real RDMA traffic goes, by the NICs' counters: the finding, and dcbctl run."""
import os
import pathlib
import pty
import re
import shutil
import signal
import socket
import subprocess
import time

import pytest

import frames as f
import jobs
from harness import DCBCTL, becomes, finding_ids, run, stays, until
from host import give_address

POLICY = 'port "rail*" { profile = roce }'
# With events, and one read at a time, it leaves the emulated processor to the daemon.
PERFTEST = ["ib_read_bw", "-e", "-s", "256", "-t", "1", "-Q", "1", "-F"]


def ready_rail(realnic, switch_on, cleanup, daemon, driver):
    rail, = jobs.rails(realnic, switch_on, cleanup, [driver])
    # The far end of the cable is in this host too, and would answer ARP for the rail.
    run("sysctl", "-w", *(f"net.ipv4.conf.{name}.{key}" for name in ("rail0", "sw0")
                          for key in ("arp_ignore=1", "arp_announce=2")))
    host = daemon(POLICY)
    jobs.settle(host, [rail], 3)
    run("rdma", "link", "del", rail.device)
    jobs.add_device(cleanup, rail.device, rail.card.name)
    jobs.settle(host, [rail], 3)
    host.ctl("wait")
    run("tc", "qdisc", "replace", "dev", rail.card.far, "root", "netem", "delay", "20ms")
    return rail, host


def transfer(cleanup, rail, count, prefix=(), program=PERFTEST):
    """Only an option gives it another traffic class than 0. The far end is never given one."""
    command = [*program, "-n", str(count)]
    jobs.spawn(cleanup, *command, "-d", rail.far_device, "-x", "1", stdout=subprocess.DEVNULL)
    until(lambda: ":18515" in run("ss", "-ltn").stdout)
    own = [] if prefix else ["-d", rail.device, "-x", "1"]
    return jobs.spawn(cleanup, *prefix, *command, *own, "127.0.0.1", stdout=subprocess.DEVNULL,
                      stderr=subprocess.PIPE, text=True)


def under_run(host):
    return [DCBCTL, "-S", host.socket, "run", "--"]


def lossy(host):
    return next((x for x in host.port()["findings"] if x["id"] == "traffic-lossy"), None)


def marks_link(host):
    port, = host.ask(command="check")["ports"]
    return next(link for link in port["chain"] if link["link"] == "marks")


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["mlx5", "bnxt"])
def test_a_job_without_a_class_is_named_and_the_same_job_under_run_is_lossless(
        realnic, switch_on, cleanup, daemon, driver):
    rail, host = ready_rail(realnic, switch_on, cleanup, daemon, driver)
    job = transfer(cleanup, rail, 900)
    finding = until(lambda: lossy(host), timeout=15)
    assert finding["severity"] == "warning" and "NCCL_IB_TC=106" in finding["fix"]
    assert "priority 0" in finding["evidence"] and f"ib_read_bw (pid {job.pid})" in finding["evidence"]
    host.ctl("check", "--fail-on", "error")
    assert job.wait(60) == 0
    becomes(lambda: lossy(host), None)

    arrived = pathlib.Path(f"/sys/class/infiniband/{rail.far_device}/ports/1/hw_counters/rcvd_pkts")
    before = int(arrived.read_text())
    job = transfer(cleanup, rail, 1000, under_run(host))
    stays(lambda: lossy(host), None, 16)
    assert "counts the RDMA traffic on priority 3" in marks_link(host)["evidence"]
    said = job.communicate(timeout=60)[1]
    assert job.returncode == 0 and "went on the lossless priority 3" in said, said
    assert f" {int(arrived.read_text()) - before:,}  RDMA packets sent" in said, said


@pytest.mark.slow
def test_the_manuals_proof_of_a_link_tells_a_class_that_the_user_has_overridden(realnic, switch_on,
                                                                                cleanup, daemon):
    rail, host = ready_rail(realnic, switch_on, cleanup, daemon, "mlx5")
    run("tc", "qdisc", "del", "dev", rail.card.far, "root")
    for own, words in (([], "on the lossless priority 3"),
                       (["--tclass=0"], "100 % of the RDMA traffic went on the lossy")):
        program = ["taskset", "1", "ib_write_bw", "-F", "-s", "4096", *own]
        said = transfer(cleanup, rail, 50, under_run(host), program).communicate()[1]
        assert words in " ".join(said.split())
        assert int(re.search(r"([\d,]+)  RDMA bytes sent", said)[1].replace(",", "")) > 50 * 4096


@pytest.mark.slow
def test_where_the_nic_cannot_tell_the_chain_says_unknown(realnic, switch_on, cleanup, daemon):
    rail, host = ready_rail(realnic, switch_on, cleanup, daemon, "ice")
    assert marks_link(host)["state"] == "proven"
    job = transfer(cleanup, rail, 500, under_run(host))
    becomes(lambda: marks_link(host)["state"], "unknown")
    assert "priority is unknown" in " ".join(job.communicate(timeout=60)[1].split()) and not lossy(host)


@pytest.fixture
def host(realnic, rdma, switch_on, daemon):
    card, switch = realnic("mlx5"), switch_on("sw0", interval=2)
    rdma("mlx5")
    give_address()
    switch.offer(*f.roce_offer())
    made = daemon('port "nic0" { profile = roce }')
    made.card, made.switch = card, switch
    made.ctl("wait")
    return made


@pytest.mark.slow
def test_ordinary_traffic_beside_rdma_that_stays_in_the_host_is_no_finding(host):
    host.card.set(looped=100)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        for _ in range(17):
            for _ in range(100):
                sender.sendto(b"", ("10.9.0.255", 9))
            time.sleep(1)
            assert not lossy(host)
    assert "did not leave by this port" in host.ctl("run", "--", "sleep", "1").stderr


def test_the_command_has_the_variables_the_input_and_the_last_word(host):
    script = 'read line; echo "$line $NCCL_IB_HCA $NCCL_IB_TC"; exit 42'
    nobody = ["prlimit", "--memlock=65536", "setpriv", "--reuid=65534"]
    program = shutil.copy(DCBCTL, host.config.parent)
    done = run(*nobody, program, "-S", host.socket, "run", "nic0",
               "--", "sh", "-c", script, input="typed\n", status=42)
    assert done.stdout == "typed =roce0:1 106\n"
    assert "memlock limit is only 64 KiB" in done.stderr and "No RDMA traffic was sent." in done.stderr
    assert "cannot run 'absent'" in host.ctl("run", "--", "absent", status=127).stderr
    assert host.ctl("run", "--", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    assert run("bash", "-c", '"$@" sh -c "sleep 1; exit 5" 2> >(:)', "-", *under_run(host), status=5)
    assert "no command follows" in host.ctl("run", "true", status=2).stderr
    host.card.set(cable=0)
    until(lambda: "link-down" in finding_ids(host.port()))
    assert host.ctl("run", "--timeout", "1", "--", "echo", "ran", status=1).stdout == ""


@pytest.mark.slow
def test_each_signal_reaches_the_command_once(host, cleanup):
    script = 'trap "echo int" INT; trap "exit 7" TERM; echo up; while :; do sleep 1 & wait; done'
    terminal, inside = pty.openpty()
    job = jobs.spawn(cleanup, "setsid", "-c", *under_run(host), "sh", "-c", script, stdin=inside,
                     stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    assert job.stdout.readline() == "up\n"
    os.write(terminal, b"\x03")
    time.sleep(2)
    job.terminate()
    assert (job.wait(30), job.stdout.read()) == (7, "int\n")


@pytest.mark.slow
def test_a_job_holds_a_change_before_it_has_opened_a_device_and_through_a_restart(host, cleanup):
    job = jobs.spawn(cleanup, *under_run(host), "sh", "-c", "echo up; read end", stdin=subprocess.PIPE,
                     stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    job.stdout.readline()
    host.switch.offer(*f.roce_offer(4))
    jobs.assert_waits_for(host, host.card, f"dcbctl run (pid {job.pid})")
    host.restart(signal.SIGUSR2)
    stays(host.card.pfc, [3], 50)
    job.communicate(b"\n")
    becomes(host.card.pfc, [4], jobs.CATCH_UP)


@pytest.mark.slow
def test_more_jobs_than_a_user_may_have_clients_run_at_once(host, cleanup):
    program = shutil.copy(DCBCTL, host.config.parent)
    ranks = [jobs.spawn(cleanup, "setpriv", "--reuid=65534", program, "-S", host.socket, "run", "--",
                        "sleep", "3",
                        stderr=subprocess.PIPE, text=True) for _ in range(64)]
    for rank in ranks:
        said = rank.communicate()[1]
        assert rank.returncode == 0 and "No RDMA traffic" in said and "in time" not in said, said
