"""Both programs' command lines, and the policy files that ship."""
import os
import re

import pytest

from harness import DCBCTL, DCBXD, ROOT, replay, run
from scenarios import PCAPS

CUMULUS = PCAPS / "cumulus.pcap"


@pytest.mark.parametrize("args, message", [
    (["shwo"], "did you mean 'show'?"), (["show", "--jsno"], "did you mean '--json'?"),
    (["replay"], "too few arguments"), (["show", "--as", "x"], "'show' does not take --as"),
    (["replay", CUMULUS, "--as", "leaf1"], "--as takes an address"), (["-S"], "needs a value"),
    ([], "Usage:")])
def test_wrong_usage_exits_2_and_says_why(args, message):
    assert message in run(DCBCTL, *args, status=2).stderr


def test_the_daemon_rejects_an_unknown_option():
    assert "--help" in run(DCBXD, "--nope", status=2).stderr


@pytest.mark.parametrize("path", sorted({*ROOT.glob("conf/**/*.conf")} - {*ROOT.glob("conf/systemd/*")}),
                         ids=lambda p: p.name)
def test_every_shipped_policy_is_valid(path):
    assert "valid" in run(DCBXD, "-t", "-c", path).stdout


def test_the_samples_commented_sections_are_valid_too(folder):
    lines = (ROOT / "conf/dcbxd.conf").read_text().splitlines()
    code = [line[1:] for line in lines if line.startswith(("#port", "#  ", "#}"))]
    assert len(code) > 10
    run(DCBXD, "-t", "-c", "/dev/stdin", input="\n".join(code))


def test_a_policy_that_cannot_be_read_names_the_cause(folder):
    for path, cause in ((folder, "Is a directory"), (folder / "none", "No such file or directory")):
        assert run(DCBXD, "-t", "-c", path, status=1).stderr == f"{path}: cannot read it: {cause}\n"
    assert "at most 1 MiB" in run(DCBXD, "-t", "-c", "/dev/zero", status=1).stderr


def test_an_empty_policy_is_warned_of(folder):
    (folder / "empty").touch()
    assert "no 'port' section" in run(DCBXD, "-t", "-c", folder / "empty").stderr


def test_a_printed_fix_may_be_appended_under_a_title_that_is_there_already():
    done = run(DCBXD, "-t", "-v", "-c", "/dev/stdin", "x",
               input="port x { mtu = 9000 }\nport x { mtu = 4200 }")
    assert "mtu = 4200" in done.stdout and ":2: the section titled 'x' is given twice" in done.stderr


def test_a_drop_in_that_a_reload_could_not_read_again_is_refused(folder):
    (folder / "p").write_text("port x {}")
    (folder / "p.d").mkdir()
    (folder / "p.d/masked.conf").symlink_to("/dev/null")
    run(DCBXD, "-t", "-c", folder / "p")
    os.mkfifo(folder / "p.d/pipe.conf")
    done = run(DCBXD, "-t", "-c", folder / "p", status=1)
    assert done.stderr == f"{folder}/p.d/pipe.conf: cannot read it: it is not a plain file\n"


def test_drop_ins_apply_in_order_of_name(folder):
    (folder / "p.d").mkdir()
    for name, priority in (("p", 1), ("p.d/20.conf", 5), ("p.d/10.conf", 4), ("p.d/30.conf~", 6),
                           ("p.d/.40.conf", 7)):
        (folder / name).write_text('port "eth0" { pfc { priorities = {%d} } }' % priority)
    port, = replay(CUMULUS, "-c", folder / "p", "--port", "eth0")["ports"]
    assert (port["name"], port["pfc"]["local"]["priorities"]) == ("eth0", [5])
    assert "--port" in run(DCBCTL, "replay", CUMULUS, "-c", folder / "p", status=1).stderr


EVERYTHING = """port "eth0" { profile = roce-mixed mtu = 9000 willing = no peer-grace = 5
    advertise { system-name = no }
    buffer 0 { size = 1K } buffer 1 { priorities = 3 size = 0.5M }
    pfc { willing = yes priorities = {3, 4} require = 3 storm-guard = off cable-length = 9 }
    ets { class 0 { bandwidth = 20 } class 1 { priorities = 3 bandwidth = 80 max-rate = 2.5G } }
    app { priority 1 { default = yes ethertype = 0x8906 tcp = {1, 2} dscp = 8 } }
    roce { dscp = AF32 trust = pcp } }"""


def test_the_printed_policy_reads_back_as_the_same_policy():
    def printed(text):
        return run(DCBXD, "-t", "-v", "-c", "/dev/stdin", input=text).stdout
    text = printed(EVERYTHING)
    assert printed(text) == text
    for line in ("size = 524288", "max-rate = 2500M", "dscp = 28", "storm-guard = 0", "system-name = false",
                 "priority 1 { default = true ethertype = {0x8906}  tcp = {1, 2}  dscp = {8} }"):
        assert line in text
    assert "class 1 { priorities = {3}  bandwidth = 80 }" in printed('port "*" { profile = roce-training }')


def test_every_command_has_help_with_examples_and_a_place_in_the_manual():
    listed = run(DCBCTL, "--help").stdout.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    manual = (ROOT / "man/dcbctl.8.in").read_text()
    assert len(listed) >= 14
    for line in listed:
        command = line.split()[0]
        text = run(DCBCTL, command, "--help").stdout
        assert f"dcbctl {command}" in text.split("Examples:")[1] and f".It Cm {command}" in manual
        assert max(map(len, [line, *text.splitlines()])) <= 80


def test_the_manual_lists_every_finding():
    manual = (ROOT / "man/dcbctl.8.in").read_text()
    names = dict(re.findall(r'ID\((\w+), "(.*)"', (ROOT / "src/core/protocol/finding_id.h").read_text()))
    rules = [(names[constant], level) for path in ROOT.glob("src/core/findings/*.c")
             for constant, level in re.findall(r"{ FINDING_(\w+), LEVEL_(.)", path.read_text())]
    assert len(rules) > 30
    assert [rule for rule in rules if ".It Cm %s No %s" % rule not in manual] == []
    assert [name for name in names.values() if f".It Cm {name} No " not in manual] == []
