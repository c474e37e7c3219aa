"""An import is right or refuses: each kind of guess, beside the scripts that need none."""
import pytest

from importing import fixed, imported, meaning, notes, refusal

PFC_3, PFC_4 = "pfc { priorities = {3} } ", "pfc { priorities = {4} } "
MARKED = PFC_3 + "roce { dscp = 26 }"
PORTS = ("--port", "a b")


def script(text):
    """The text is on line 2."""
    return "#!/bin/bash\n" + text.replace("@3", "-f 0,0,0,1,0,0,0,0").replace("@4", "-f 0,0,0,0,1,0,0,0") \
        .replace("Q ", "mlnx_qos -i ").replace("TOS ", "cma_roce_tos -t 106 -d ") + "\n"


def comes_to(text, policy, *args):
    assert meaning(imported("mlnx_qos", script(text), *args).stdout) == meaning(policy)


def is_refused(text, said, *args):
    message = refusal("mlnx_qos", script(text), *args)
    assert message.startswith("in:2: ") and said in message and "export conf" in message


@pytest.mark.parametrize("text", [
    '[ "$(hostname)" = gpu1 ] && Q a @3',
    "if grep -q roce /proc/cmdline; then Q a @3; fi",
    "if is-storage-node; then Q a @3; fi",
    "[ ! -e /etc/off ] && Q a @3",
    "[ -e /etc/off ] && exit 0; Q a @3",
    '[ "$ROLE" = gpu ] || exit 1; Q a @3',
    "f() { [ $X = a ] && return; Q a @3; }; f",
    "for p in a b; do ethtool $p | grep -q 400000 || continue; Q $p @3; done",
    "case $(hostname) in gpu*) Q a @3;; esac",
    "case $(cat /sys/class/net/a/operstate) in up) Q a @3;; esac",
    "while pgrep job; do Q a @3; done",
    "for x in $LIST; do Q a @3; done",
    "for ((i = 0; i < N; i++)); do Q a @3; done",
    "Q a --dscp2prio set,26,3 --dscp2prio set,8,1; [ $X ] && Q a --dscp2prio del,8,1",
    "if [ -e /x ]; then :; elif Q a @3; then :; fi",
    "if [ $X ]; then f() { Q a @3; }; fi; f",
    "undo() { Q a @4; }; trap undo EXIT; Q a @3",
])
def test_a_lone_branch_is_not_taken_to_run(text):
    is_refused(text, "only known when the script runs")


@pytest.mark.parametrize("text", [
    "[ -d /sys/class/net/a ] && Q a @3",
    "command -v mlnx_qos >/dev/null || exit 0; Q a @3",
    "if [ ! -x /usr/bin/mlnx_qos ]; then echo missing; exit 1; fi; Q a @3",
    "until ip link show a; do sleep 1; done; ip link show dev a || exit 0; Q a @3",
    "modprobe mlx5_core || exit 1; Q a @3",
    '[ "$(id -u)" -eq 0 ] || exit 1; [[ $EUID -ne 0 ]] && exit 1; Q a @3',
    "lsmod | grep -q rdma_cm || modprobe rdma_cm; Q a @3 >/var/log/qos; [ $X ] && Q a @3",
    "f() { [ $X = a ] && return; echo; }; f; (grep -q x y || exit); Q a @3",
    "set -euo pipefail; modprobe x; which mlnx_qos; [ -d /sys/class/net/a ]; Q a @3; Q a | grep pfc",
    "set -e; false || true; ! true; f() { false; Q a @3; }; f && echo done",
    "set -e; if grep -q x y; then echo; fi; set +e; false; Q a @3",
    "set -e; usage() { cat /etc/motd; }; [ $X ] && usage; Q a @3",
    "set -e; false | cat; sh -c 'false; Q a @3'",
])
def test_what_only_guards_a_setting_lets_it_through(text):
    comes_to(text, fixed(PFC_3, "a"))


@pytest.mark.parametrize("text", [
    "set -e; false; Q a @3", "set -o errexit; grep -q roce /etc/role; Q a @3",
    "set -eo pipefail; false | cat; Q a @3", "set -e; f() { [ a = b ] && echo; }; f; Q a @3",
    "set -e; (exit 1); Q a @3", "set -e; n=0; ((n++)); Q a @3", "sh -ec 'false; Q a @3'",
    "set -e; [ ! -e /run/done ]; Q a @3", "sh -ec 'false; Q a @3' || true",
])
def test_set_e_is_not_ignored(text):
    is_refused(text, "'set -e'")


@pytest.mark.parametrize("forever", ["while true; do sleep 1; done", "sleep infinity"])
def test_what_never_ends_keeps_the_rest_from_running(forever):
    comes_to(f"Q a @3; {forever}; Q a @4", fixed(PFC_3, "a"))


def test_the_first_line_may_turn_set_e_on():
    assert refusal("mlnx_qos", script("false; Q a @3").replace("bash", "sh -e")).startswith("in:2: ")


@pytest.mark.parametrize("text", [
    "for d in /sys/class/net/a /sys/class/net/b; do Q ${d##*/} @3; done",
    "N=(mgmt a b); for n in ${N[@]:1}; do Q $n @3; done",
    "while read n; do Q $n @3; done <<END\na\nb\nEND",
    "for d in /sys/class/net/*; do Q $(basename $d) @3; done",
    "cd /sys/class/net; for n in ens*; do Q $n @3; done",
    "for ((i = 0; i < 8; i++)); do Q r$i @3; done",
    "for n in $(ls /sys/class/net); do if ethtool -i $n | grep -q mlx5; then Q $n @3; fi; done",
    'N=$1; if [[ "$2" == up && "$N" =~ ^ens ]]; then Q "$N" @3; fi',
    '[ $# -eq 1 ] || exit 2; [ -n "${1:-}" ] || exit 2; Q $1 @3',
])
def test_a_port_that_is_not_worked_out_needs_its_name(text):
    is_refused(text, "--port")
    comes_to(text, fixed(PFC_3, "a b"), *PORTS)


@pytest.mark.parametrize("text", [
    "Q $1 @3; Q $2 @4",
    "f() { Q ${1##*/} $2 $3; }; f /sys/class/net/a @3; f /sys/class/net/b --trust dscp",
    "if [ $1 = a ]; then Q $1 @3; else Q $1 @4; fi",
    "Q $1 @3; if [ $1 = a ]; then Q $1 --trust dscp; fi",
    "[ $ROLE = gpu ] && Q $1 @3",
    "P='@3'; for n in $(ls /sys/class/net); do Q $n $P; P='@4'; done",
    "Q $1 @3; Q a @4",
])
def test_port_does_not_make_different_ports_one(text):
    is_refused(text, "", *PORTS)


@pytest.mark.parametrize("line", ["xargs '-I{}' mlnx_qos -i '{}' -f 0,0,0,1,0,0,0,0",
                                  "mlnx_qos -i 'eth*' -f 0,0,0,1,0,0,0,0"])
def test_a_refused_trace_is_not_answered_with_the_advice_to_trace(line):
    message = refusal("mlnx_qos", f"+ {line}\n")
    assert "export conf" in message and "bash -x" not in message


@pytest.mark.parametrize("text", ["for i in $(seq 0 2 6); do Q eth$i @3; done",
                                  "N=$(seq 0 2 6); Q a --cable_len $N"])
def test_a_message_quotes_a_command_with_its_blanks(text):
    assert "$(seq 0 2 6)" in refusal("mlnx_qos", script(text))


def test_port_is_not_ignored_in_silence():
    assert any("--port is not used" in note for _, note in notes("mlnx_qos", script("Q c @3"), *PORTS))


@pytest.mark.parametrize("text", [
    "Q a @3; Q b @3; TOS mlx5_0",
    "Q a @3; TOS mlx5_0; TOS mlx5_1",
    "Q a @3; Q b @3; TOS $DEVICE",
    "Q a @3; TOS mlx5_0; Q b @4; cma_roce_tos -d mlx5_1 -t 138",
    "Q a @3; Q b @3; echo 40 >/sys/kernel/debug/mlx5/0000:01:00.0/cc_params/np_cnp_dscp",
])
def test_a_device_does_not_go_to_the_nearest_port(text):
    is_refused(text, "port")


def test_a_device_goes_to_a_port_where_that_is_no_choice():
    comes_to("TOS mlx5_1; TOS mlx5_0; Q a @3; Q b @3", fixed(MARKED, "a b"))
    one = fixed(MARKED, "a") + fixed(PFC_4, "b")
    comes_to("Q a @3; Q b @4; TOS mlx5_0", one, "--port", "a")
    comes_to("TOS $(ls /sys/class/net/a/device/infiniband); Q a @3; Q b @4", one)
    comes_to("for d in /sys/class/infiniband/*; do TOS ${d##*/}; done; Q a @3; Q b @3",
             fixed(MARKED, "a b"), *PORTS)


@pytest.mark.parametrize("text", [
    "cat >up.sh <<A; cat >down.sh <<B\nQ a @3\nA\nQ a @4\nB",
    "cat >undo.sh <<END\nQ a @4\nEND\nQ a @3",
    "Q a @3; ssh gpu1 <<END\nQ a @4\nEND",
    "Q a @3; cat <<END | sh\nQ a @4\nEND",
    "Q a @3; curl -s $URL | sh",
    'Q a @3; eval "$(cat more)"',
    "Q a @3; ./set-roce-qos.sh a",
    "Q a @3; echo 106 >$FILE",
    "Q a @3; compute >/sys/class/infiniband/mlx5_0/tc/1/traffic_class",
    "Q a @3; tos() { echo 106; }; tos >/sys/class/infiniband/mlx5_0/tc/1/traffic_class",
    "Q a @3; cd /sys/class/infiniband/mlx5_0/tc/1; echo 106 >traffic_class",
    "Q a @3; trap undo EXIT; undo() { Q a @4; }",
    "f() { Q a @4; }; export -f f; Q a @3; ls | xargs bash -c f",
    'Q a @3 "$@"',
    ". /etc/site.conf; Q a ${FLAGS:-@3}",
    "[ $X ] && FLAGS='@4'; Q a ${FLAGS:-@3}",
])
def test_what_may_set_something_out_of_sight_is_refused(text):
    is_refused(text, "bash -x")
