"""Scripts that once gave a wrong policy or a false refusal, in tests/imports/cases."""
import subprocess

import pytest

from importing import SAMPLES, fixed, imported, meaning, refusal, stub_tools

PFC_3 = "pfc { priorities = {3} } "
DSCP_26 = "app { priority 3 { dscp = {26} } } "
RIGHT = {
    "constant-condition.sh": fixed("mtu = 4200  pfc { priorities = {} }"),
    "dcb-pfc-ets.sh": fixed(PFC_3 + DSCP_26 + "ets { class 0 { bandwidth = 40 }"
                            " class 1 { priorities = {3}  bandwidth = 60 } }"),
    "dcb-trust.sh": fixed(PFC_3 + DSCP_26 + "roce { dscp = 26 }", "rail0"),
    "dcb-unknown-port.sh": fixed(DSCP_26, "rail0 rail1"),
    "debugfs-cnp.sh": fixed(PFC_3 + "roce { dscp = 26  cnp-dscp = 56  cnp-priority = 7 }"),
    "digits-before-redirect.sh": fixed(PFC_3 + DSCP_26),
    "dispatcher-guard.sh": fixed(PFC_3 + DSCP_26, "rail0 rail1"),
    "dispatcher-two-ports.sh": fixed(PFC_3 + DSCP_26, "stor0 stor1"),
    "link-pause.sh": fixed("pfc { priorities = {}  global-pause = on }"),
    "lldptool-willing.sh": fixed(DSCP_26 + "pfc { willing = true }"),
    "lldptool.sh": fixed(PFC_3),
    "marker-leak.sh": fixed(PFC_3 + "roce { dscp = 26  force-tos = true }"),
    "marks-only.sh": fixed("roce { dscp = 26  force-tos = true }", "rail0 rail1"),
    "optional-second-port.sh": fixed(PFC_3),
    "pause-off-no-pfc.sh": fixed("pfc { priorities = {}  global-pause = off }"),
    "shares-without-map.sh": fixed(PFC_3 + DSCP_26 + """ets {
        class 0 { priorities = {1} bandwidth = 5 } class 1 { priorities = {0} bandwidth = 20 }
        class 2 { priorities = {2} bandwidth = 5 } class 3 { priorities = {3} bandwidth = 60 }
        class 4 { priorities = {4} bandwidth = 5 } class 5 { priorities = {5} bandwidth = 5 }
        class 6 { priorities = {6} strict = true } class 7 { priorities = {7} strict = true } }""", "rail0"),
    "skipped-port.sh": fixed(PFC_3 + DSCP_26, "rail0 rail1"),
    "traffic-class.sh": fixed(PFC_3 + "roce { dscp = 26  force-tos = true }"),
    "unit-in-heredoc.sh": fixed(PFC_3),
    "vlan-map.sh": fixed(PFC_3, "rail0"),
    "wrapper-function.sh": fixed(PFC_3 + DSCP_26),
}
REFUSED = {"computed-values.sh": (5, "bash -x"), "sizes-only.sh": (2, "export conf"),
           "playbook.yml": (4, "Ansible playbook"), "set-e.sh": (4, "set -e"),
           "tos-first.sh": (3, "export conf"), "undo-script.sh": (3, "export conf")}
# These only find their ports when they run, first on this line.
NEEDS_PORT = {"dcb-unknown-port.sh": 4, "dispatcher-guard.sh": 8, "marks-only.sh": 3}


def case(name):
    return (SAMPLES / "cases" / f"{name}.txt").read_text()


def test_every_case_has_its_result():
    assert sorted(path.stem for path in (SAMPLES / "cases").iterdir()) == sorted([*RIGHT, *REFUSED])


@pytest.mark.parametrize("name", RIGHT)
def test_a_case_gives_its_right_policy(name):
    done = imported("mlnx_qos", case(name), *["--port", "rail0 rail1"] * (name in NEEDS_PORT))
    assert meaning(done.stdout) == meaning(RIGHT[name]) and "\\x0" not in done.stdout + done.stderr
    assert ("ignores the switch's offer" in done.stdout) == (name != "lldptool-willing.sh")
    assert ("in:3: note: the shell takes '46>'" in done.stderr) == (name == "digits-before-redirect.sh")


@pytest.mark.parametrize("name", REFUSED)
def test_a_case_is_refused_at_its_line(name):
    line, said = REFUSED[name]
    message = refusal("mlnx_qos", case(name))
    assert message.startswith(f"in:{line}: ") and said in message


@pytest.mark.parametrize("name", NEEDS_PORT)
def test_a_case_asks_for_its_ports(name):
    message = refusal("mlnx_qos", case(name))
    assert message.startswith(f"in:{NEEDS_PORT[name]}: ") and "--port" in message


def test_a_dscp_entry_sets_the_trust():
    assert "trust" not in imported("mlnx_qos", case("dcb-trust.sh")).stderr


def test_a_vlan_map_means_that_the_nic_trusts_pcp():
    said = imported("mlnx_qos", case("vlan-map.sh")).stderr
    assert "roce { trust = pcp }" in said and "roce {}" not in said
    marked = case("vlan-map.sh") + "cma_roce_tos -d mlx5_0 -t 106\n"
    assert meaning(imported("mlnx_qos", marked).stdout) == meaning(
        fixed(PFC_3 + "roce { trust = pcp  dscp = 26 }", "rail0"))
    assert refusal("mlnx_qos", marked.replace("0:3 2:3", "2:4")).startswith("in:3: ")


def test_a_playbook_is_no_nmstate_either():
    assert "Ansible playbook" in refusal("nmstate", case("playbook.yml"))


def trace_of(script, folder):
    """Its writes to /sys go to a file of ours, which the trace does not show anyway."""
    script = "\n".join(line.split(">/sys/")[0] + (">out" if ">/sys/" in line else "")
                       for line in script.splitlines())
    return subprocess.run(["bash", "-xc", script], env=stub_tools(folder), cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout


def test_the_trace_of_a_script_that_computes_its_values_is_imported(folder):
    done = imported("mlnx_qos", trace_of(case("computed-values.sh"), folder))
    assert meaning(done.stdout) == meaning(fixed("pfc { priorities = {5} } roce { priority = 5  dscp = 40 }"))


def test_a_trace_that_hides_a_mark_is_refused_until_the_line_has_its_file(folder):
    trace = trace_of(case("traffic-class.sh"), folder)
    assert "does not show to which file 'echo 106' writes" in refusal("mlnx_qos", trace)
    for mended in ("+ echo 106 >", "+ echo 106\n+ sudo tee"):
        text = trace.replace("+ echo 106", mended + " /sys/class/infiniband/mlx5_0/tc/1/traffic_class")
        assert meaning(imported("mlnx_qos", text).stdout) == meaning(RIGHT["traffic-class.sh"])
