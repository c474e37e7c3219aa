"""dcbctl import nmstate."""
import textwrap

import pytest

from importing import AS_SAVED, SAMPLES, fixed, imported, meaning, notes, refusal

RAILS, BOND = (SAMPLES / "rails.yaml").read_text(), (SAMPLES / "bond.yaml").read_text()
PFC = "pfc { priorities = {3} } "
QAZ = "ieee-8021Qaz: {pfc: {enabled: [3]}}"


def interface(*lines):
    """The first of them is line 3."""
    return "interfaces:\n- name: eth0\n" + "".join(f"  {line}\n" for line in lines)


def classes(*entries, key="traffic-classes"):
    return "ieee-8021Qaz: {ets: {%s: [%s]}}" % (key, ", ".join("{%s}" % entry for entry in entries))


def comes_to(text, policy):
    assert meaning(imported("nmstate", text).stdout) == meaning(policy)


def test_several_documents_and_the_script_beside_them():
    comes_to(RAILS, fixed(PFC + """mtu = 9000  app { priority 3 { dscp = {26} } }
        ets { class 0 { bandwidth = 10 } class 3 { priorities = {3} bandwidth = 80 }
              class 6 { priorities = {6} bandwidth = 10 } }""", "nic0 nic1"))
    said = notes("nmstate", RAILS)
    assert [line for line, message in said if "not in real NMState, which rejects it" in message] == [17, 36]
    left = {line: message.split(";")[0].split(": ")[1] for line, message in said if "not carried" in message}
    assert left == {6: "nodeSelector", 13: "nic0's ipv4", 16: "nic0's ethtool.feature",
                    50: "the DaemonSet itself"}


def test_a_bond_gives_its_members_its_settings():
    comes_to(BOND, fixed(PFC + """mtu = 9000
        ets { class 0 { bandwidth = 20 } class 3 { priorities = {3} bandwidth = 80 } }""",
                         "bond-roce nic0 nic1"))


def test_a_members_own_key_beats_its_bonds():
    text = interface("ieee-8021Qaz: {pfc: {enabled: [4]}}") + (
        f"- {{name: bond0, type: bond, link-aggregation: {{ports: [eth0, eth1]}}, {QAZ}}}")
    comes_to(text, fixed(PFC, "bond0 eth1") + fixed("pfc { priorities = {4} }"))


def test_a_later_document_for_a_bond_reaches_its_members():
    later = "---\ninterfaces: [{name: bond-roce, ieee-8021Qaz: {pfc: {enabled: [4]}}}]"
    comes_to(BOND + later, imported("nmstate", BOND.replace("[3]", "[4]")).stdout)


def test_what_undoes_or_only_describes_the_set_up_is_no_script():
    comes_to(RAILS.replace("{name: trust}", "{annotations: {why: mlnx_qos can't persist}}") +
             "          lifecycle: {preStop: {exec: {command: [mlnx_qos -i nic0 --trust pcp]}}}\n",
             imported("nmstate", RAILS).stdout)


def test_documents_for_different_pools_are_not_added_up():
    def document(selector, priority):
        state = textwrap.indent(interface("ieee-8021Qaz: {pfc: {enabled: [%d]}}" % priority), "    ")
        return f"---\nspec:\n  nodeSelector: {{{selector}}}\n  desiredState:\n{state}"

    message = refusal("nmstate", document("pool: gpu", 4) + document("pool: storage", 3))
    assert message.startswith("in:10: ") and "each pool's documents" in message
    comes_to(document("pool: gpu", 4) + document("pool: gpu, rack: a", 3), fixed(PFC))


def test_the_list_that_kubectl_prints():
    listed = "apiVersion: v1\nkind: List\nitems:\n-\n" + textwrap.indent(BOND + "status: {}\n", "  ")
    comes_to(listed, imported("nmstate", BOND).stdout)


@pytest.mark.parametrize("line, keys", [
    ("ieee-8021Qaz: {pfc: {enabled: []}}", "pfc { priorities = {} }"),
    (classes("priority: 3, bandwidth: 80"),
     "ets { class 0 { bandwidth = 20 } class 3 { priorities = {3} bandwidth = 80 } }"),
    (classes("traffic-class: 0, bandwidth: 100", "traffic-class: 6, algorithm: strict", key="traffic-class"),
     "ets { class 0 { bandwidth = 100 } class 6 { priorities = {6} strict = true } }"),
    ("dispatch: {post-activation: 'mlnx_qos -i $1 --cable_len 5'}",
     "buffers = keep  pfc { cable-length = 5 }"),
])
def test_each_setting(line, keys):
    comes_to(interface(line), fixed(keys))


@pytest.mark.parametrize("text, said", [
    (interface("ieee-8021Qaz: {pfc: {enabled: [3], delay: 32}}"), "eth0's pfc.delay"),
    (interface("ieee-8021qaz: {}", QAZ), "not carried over: eth0's ieee-8021qaz"),
    (interface("ethtool: {pause: {rx: Yes}}", QAZ), "global pause in one direction"),
    (interface("state: down", QAZ), "eth0's state, which is 'down'"),
    (interface(QAZ), "nothing here sends RoCE to a lossless priority"),
    (f"interfaces:\n- {{name: eth0, {QAZ}}}\n- {{name: v, type: vlan, {QAZ}}}", "the vlan v"),
    (f"interfaces:\n- {{name: eth0, {QAZ}}}\n- {{name: v, state: absent, {QAZ}}}", "v, which is 'absent'"),
    (f"interfaces:\n- {{name: eth0, {QAZ}}}\n- {{name: eno1, mtu: 1500}}", "the MTU of eno1"),
    (f"interfaces:\n- {{name: eth0, {QAZ}}}\nroutes: {{}}", "not carried over: routes"),
])
def test_nothing_is_dropped_in_silence(text, said):
    assert any(line == 3 and said in message for line, message in notes("nmstate", text))
    assert meaning(imported("nmstate", text).stdout).count("\nport ") == 1


@pytest.mark.parametrize("text, said", [
    (interface("mtu: jumbo"), "mtu takes a number from 68 to 65535, not 'jumbo'"),
    (interface("ieee-8021Qaz: {pfc: {enabled: true}}"), "enabled must be a list"),
    (interface("ieee-8021Qaz: {pfc: {enabled: [8]}}"), "from 0 to 7, not '8'"),
    (interface("ieee-8021Qaz: {pfc: {enabled: [0, 0, 0, 1, 0, 0, 0, 0]}}"), "mlnx_qos's eight flags"),
    (interface(classes("priority: 0, bandwidth: 30", "priority: 3, bandwidth: 80")), "total 110, not 100"),
    (interface(classes("priority: 3, bandwidth: 5", "priority: 3, bandwidth: 5")), "listed twice"),
    (interface(classes("priority: 3")), "needs its 'bandwidth'"),
    (interface("name: eth1"), "'name' is given twice"),
    ("apiVersion: v1\nkind: A\napiVersion: v1\n", "put --- between documents"),
    ("interfaces:\n- name: eth0\n\tmtu: 9000\n", "indent with spaces"),
    ("interfaces:\n- name: eth0\n- mtu: 9000\n", "needs a 'name'"),
    ("a: 1\ninterfaces:\n- name: \u00e9\u00e9\n", "one word of plain ASCII"),
    ("a: 1\ninterfaces:\n- &a {name: eth0, <<: *a}\n", "merged into itself"),
    ("a: 1\nb: 2\nc: " + "[" * 100000, "at most 32 deep"),
], ids=range(14))
def test_a_mistake_names_its_line_and_cause(text, said):
    message = refusal("nmstate", text)
    assert message.startswith("in:3: ") and said in message


def test_a_file_with_nothing_for_dcb():
    for text in ("", "---\n---\n", interface("mtu: 9000")):
        assert "nothing to import" in refusal("nmstate", text)


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(how):
    assert imported("nmstate", AS_SAVED[how](RAILS)).stdout == imported("nmstate", RAILS).stdout
