"""dcbctl compare on fan-out output as it really comes: with prefixes, noise, failures and damage."""
import gzip
import itertools
import json
import random

import pytest

from fleets import named, odd_fleet, pretty, report
from harness import DCBCTL, run

FOUND = [("mtu", "", [("gpu1", "rail0")])]


def compared(text, status=1):
    return json.loads(run(DCBCTL, "-j", "compare", "-", input=text, status=status).stdout)


def summary(text):
    result = compared(text)
    return result["hosts"], named(result), [row["source"] for row in result["unreadable"]]


def mixed(prefix, texts):
    hosts = [[prefix(n) + line for line in text.splitlines(True)] for n, text in enumerate(texts)]
    return "".join(itertools.chain(*itertools.zip_longest(*hosts, fillvalue="")))


# Each tool's prefix of a line, and what that calls host 3.
PREFIXES = {
    "pdsh": ("gpu{}: ".format, "gpu3"), "srun": ("{:2}: ".format, "3"),
    "parallel": ("gpu{}\t".format, "gpu3"),
    "Open MPI 4": ("[1,{}]<stdout>:".format, "[1,3]"), "MPICH": ("[{}] ".format, "[3]"),
    "Open MPI 5": ("[prterun-head-77@1,{}]<stdout>: ".format, "[prterun-head-77@1,3]"),
    "brackets": ("[2001:db8::{}]: ".format, "[2001:db8::3]"), "columns": ("gpu{}   | ".format, "gpu3"),
    "colours": ("\x1b[94mgpu{}: \x1b[0m".format, "gpu3"),
    "kubectl": ("[pod/dcbxd-{}/agent] ".format, "[pod/dcbxd-3/agent]"),
}
BANNER = "** Authorised use only. Failed logins and errors are reported {to us}. **\nNote: [repairs] at 9\n"
LAUNCHER = ["srun: job 4711 queued and waiting for resources\n",
            "srun: job 4711 has been allocated resources\n",
            "bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8)\n",
            "perl: warning: Setting locale failed.\n",
            "sudo: unable to resolve host head: Name or service not known\n",
            "Warning: Permanently added 'gpu1' (ED25519) to the list of known hosts.\n",
            "Last login: Tue Dec 29 09:00:00 2026 from 192.0.2.1\n"]


@pytest.mark.parametrize("tool", PREFIXES)
@pytest.mark.parametrize("form", [pretty, lambda one: json.dumps(one) + "\n"], ids=["indented", "compact"])
def test_any_constant_prefix_is_taken_and_a_host_that_only_failed_is_named(tool, form):
    prefix, third = PREFIXES[tool]
    text = mixed(prefix, [BANNER + form(one) for one in odd_fleet()])
    text += mixed(lambda _: prefix(3).replace("stdout", "stderr"), [BANNER + "dcbctl: cannot reach dcbxd\n"])
    assert summary("".join(LAUNCHER) + text) == (3, FOUND, [third])
    assert "cannot reach dcbxd" in compared(text)["unreadable"][0]["problem"]


def test_an_ipv6_prefix_names_its_host():
    text = mixed("2001:db8::{}: ".format, [*map(pretty, odd_fleet()), "Killed\n"])
    assert summary(text) == (3, [("mtu", "", [("2001:db8::1", "rail0")])], ["2001:db8::3"])


@pytest.mark.parametrize("seed", range(10))
def test_noise_anywhere_is_no_host_and_spoils_no_report(seed):
    rng = random.Random(seed)
    texts = [pretty(report(number, 1)) for number in range(3)]
    lines = (mixed("gpu{}: ".format, texts) if seed % 2 else BANNER.join(texts)).splitlines(True)
    for noise in LAUNCHER + [f"gpu2: {line}" for line in LAUNCHER[2:]] * (seed % 2):
        lines.insert(rng.randrange(len(lines)), noise)
    done = run(DCBCTL, "compare", "-", input="".join(lines))
    assert done.stdout == "Compared 3 hosts with 3 ports: nothing stands out.\n"
    assert done.stderr.count("\n") == 1 and "skipped" in done.stderr


@pytest.mark.parametrize("failure", [
    "ssh: connect to host gpu9 port 22: No route to host\n", "root@gpu9: Permission denied (publickey).\n",
    "kex_exchange_identification: read: Connection reset by peer\nConnection reset by 192.0.2.9 port 22\n",
    "bash: line 1: dcbctl: command not found\n", "Host key verification failed.\n",
    "sudo: a terminal is required to read the password\nsudo: a password is required\n",
    "dcbctl: cannot reach dcbxd\ncommand terminated with exit code 3\n",
    "command terminated with exit code 137\n",
    'Error from server (NotFound): pods "dcbxd-x" not found\n', "srun: error: gpu9: task 8: Killed\n",
    "dcbctl: cannot reach dcbxd\nsrun: error: gpu9: task 8: Exited with exit code 3\n",
    "Unable to connect to the server: net/http: TLS handshake timeout\n",
    "The connection to the server localhost:8080 was refused - did you specify the right host or port?\n",
    "Timeout, server gpu9 not responding.\n", "client_loop: send disconnect: Broken pipe\n",
    "Received disconnect from 192.0.2.9 port 22:2: Too many authentication failures\n"
    "Disconnected from 192.0.2.9 port 22\n", "zsh:1: command not found: dcbctl\n",
    "Sorry, user alice is not allowed to execute '/usr/sbin/dcbctl' as root on gpu9.\n",
    "gpu9 | FAILED | rc=3 >>\ndcbctl: cannot reach dcbxd\n",
    'gpu9 | UNREACHABLE! => {\n    "changed": false,\n    "msg": "No route to host"\n}\n'])
def test_each_of_two_adjacent_failures_counts_once(failure):
    first, *rest = map(pretty, odd_fleet())
    hosts, found, unreadable = summary(first + failure + failure.replace("gpu9", "gpu8") + "".join(rest))
    assert (hosts, found, len(unreadable)) == (3, FOUND, 2)


def test_a_labelled_task_and_its_exit_status_are_one_failure():
    text = mixed("{}: ".format, [*map(pretty, odd_fleet()), "dcbctl: cannot reach dcbxd\n"])
    assert summary(text + "srun: error: gpu3: task 3: Exited with exit code 3\n") == (3, FOUND, ["3"])


def test_a_prompt_before_a_brace_is_no_prefix():
    assert summary("".join("[sudo] password for op: " + pretty(one) for one in odd_fleet())) == (3, FOUND, [])


@pytest.mark.parametrize("indent", [None, 1, 2, 4, "\t"])
def test_a_json_array_holds_hosts(indent):
    fleet = odd_fleet() + [report(number, 1) for number in range(3, 60)]
    text = json.dumps(fleet, indent=indent)
    assert summary(text) == (60, FOUND, [])
    assert compared(text[:-1])["unreadable"][0]["problem"] == "its list of reports is cut short"
    hosts, found, unreadable = summary(json.dumps([None, *fleet[:2], None, fleet[2], None], indent=indent))
    assert (hosts, found, len(unreadable)) == (3, FOUND, 3)


def test_a_report_that_is_cut_anywhere_costs_no_other():
    whole, rest = pretty(report(7, 1)), "".join(map(pretty, odd_fleet()))
    for at in [*range(1, 60), *random.Random(1).sample(range(len(whole) - 2), 60)]:
        assert summary(whole[:at or 1] + rest) == (3, FOUND, ["standard input"]), at


def test_gzip_is_read_and_its_damage_is_named(folder):
    for number, one in enumerate(odd_fleet()):
        del one["host"]
        (folder / f"gpu{number}.json.gz").write_bytes(gzip.compress(pretty(one).encode()))
    assert named(json.loads(run(DCBCTL, "-j", "compare", folder, status=1).stdout)) == FOUND
    (folder / "all").write_bytes(gzip.compress("".join(map(pretty, odd_fleet())).encode())[:-6])
    done = run(DCBCTL, "compare", folder / "all", status=1)
    assert "all: not compared: its gzip stream is cut short" in done.stdout


@pytest.mark.parametrize("endless, refusal", [
    ("cat /dev/zero", "not a text file"), ("yes", "no report in 100000 lines"),
    ("tr '\\0' x </dev/zero", "no report in 100000 lines or 64 MiB"), ("yes {}", "more than 100000 hosts"),
    ("{ echo '{\"a\": \"'; tr '\\0' 1 </dev/zero; }", "larger than 64 MiB"),
    ("{ printf '\\377\\376'; yes; }", "too large")])
def test_endless_input_is_refused(endless, refusal):
    done = run("sh", "-c", f"{endless} | {DCBCTL} compare -", status=1)
    assert refusal in done.stdout.splitlines()[-2]


def numbers_in(json_value, path=()):
    if isinstance(json_value, (dict, list)):
        for key, value in json_value.items() if isinstance(json_value, dict) else enumerate(json_value):
            yield from numbers_in(value, (*path, key))
    elif isinstance(json_value, (int, float)):
        yield path


def test_a_value_that_is_retyped_as_text_is_refused_or_makes_no_difference():
    """One host for each number and flag of a report. None may be misread as a difference."""
    fleet = []
    for number, path in enumerate(numbers_in(report(0, 1))):
        fleet.append(report(number, 1))
        parent = fleet[-1]
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = json.dumps(parent[path[-1]])
    result = compared("".join(json.dumps(one) + "\n" for one in fleet))
    problems = {row["problem"] for row in result["unreadable"]}
    assert result["differences"] == [] and result["hosts"] > 0
    assert {"in the port rail0, mtu is not a whole number",
            "in the port rail0, counters[2].total is not a whole number",
            "in the port rail0, pfc.nic.priorities[0] is not a whole number"} <= problems


def test_a_report_that_is_given_again_has_one_vote():
    fleet = odd_fleet()
    assert summary("".join(map(pretty, fleet + [fleet[1]] * 3))) == (3, FOUND, [])
