"""dcbctl import mlnx_qos."""
import pytest

from harness import DCBCTL, run
from importing import AS_SAVED, SAMPLES, fixed, imported, meaning, notes, refusal

ON_3, ON_4 = "0,0,0,1,0,0,0,0", "0,0,0,0,1,0,0,0"
PFC, OTHER = f"mlnx_qos -i eth0 --pfc {ON_3}", f"mlnx_qos -i eth0 --pfc {ON_4}"
STRICT = "strict,strict,strict,strict,strict"
CLASSES = f"-p 0,0,0,1,0,0,2,0 -t 20,80,0,0,0,0,0,0 -s ets,ets,strict,{STRICT}"
TABLE = ("ets { class 0 { bandwidth = 20 } class 1 { priorities = {3} bandwidth = 80 %s }"
         " class 2 { priorities = {6} strict = true } }")
ECN = "/sys/class/net/eth0/ecn"


def comes_to(script, policy, *ports):
    assert meaning(imported("mlnx_qos", script).stdout, *ports) == meaning(policy, *ports)


@pytest.mark.parametrize("script", [
    PFC,
    f"mlnx_qos -f{ON_3} -ieth0",
    f"mlnx_qos --interface=eth0 --pf={ON_3} -a",
    f"mlnx_qos -i eth0 -f {ON_4}; mlnx_qos -i eth0 -F x,x,x,1,0,x,x,x",
    f"sudo -E -u root env LANG=C /usr/bin/{PFC} >/dev/null 2>&1 </dev/null",
    f"$ {PFC}  # it's pasted",
    "mlnx_qos \\\n  -i eth0 \\\n  --pfc '0, 0, 0, 1, 0, 0, 0, 0'",
    f"export N=0; TOOL=mlnx_qos; MAP=\"{ON_3}\"; $TOOL -i eth${{N}} --pfc \"$MAP\"",
    f"FLAGS='-i eth0 --pfc {ON_3}'\nmlnx_qos $FLAGS",
    f"EMPTY=; mlnx_qos -i ${{EMPTY:-${{1:-eth0}}}} $EMPTY --pfc {ON_3}",
    f"NICS=(eth1 eth0); mlnx_qos -i ${{NICS[1]}} --pfc {ON_3}",
    f"NICS=(\n  eth0  # it's not eth1\n)\nfor n in ${{NICS[@]}}; do mlnx_qos -i $n --pfc {ON_3}; done",
    f"FLAGS='-i eth0'; FLAGS+=' --pfc {ON_3}'; mlnx_qos $FLAGS",
    f"N=0; cat >boot.sh <<END\nNIC=eth$N\nmlnx_qos -i \\$NIC -f {ON_3}\nEND",
    f"if ! out=$({PFC} 2>&1); then echo \"$out\"; fi",
    f"if which mlnx_qos; then {PFC}; else dcb pfc set dev eth0 prio-pfc all:off 3:on; fi",
    f"if [ \"$1\" = stop ]; then {OTHER}; else {PFC}; fi",
    f"on() {{ {PFC}; }}; case $1 in restart) {OTHER}; on;; start) on;; esac",
    f"while true; do {PFC}; sleep 60; done",
    f"until {PFC}; do {OTHER}; done",
    f"for try in 1 2 3; do if [ -e /x ]; then {PFC}; break; fi; done",
    f"{PFC}; if [ $? -ne 0 ]; then {OTHER}; fi",
    f"step() {{ eval \"$2\"; }}; step one '{PFC}'",
    "lldptool -Ti eth0 -V PFC willing=no enabled=3",
    f"N=eth0; f() {{ local N=x; }}; f; (N=y); N=z true; mlnx_qos -i $N --pfc {ON_3}",
    f"N=eth0; f() {{ local N; for N in x; do :; done; }}; f; mlnx_qos -i $N --pfc {ON_3}",
    f"f() {{ return 0; {OTHER}; }}; f; {PFC}; f",
    f"q() {{ dev=$1; shift; mlnx_qos -i $dev \"$@\"; }}; q eth0 -f {ON_3}",
    f"cat <<END >&2\nIt's for mlnx_qos\nEND\n: ${{N:=eth0}}; $(which mlnx_qos) -i $N -f {ON_3}",
    f"chroot /host nsenter -t 1 -m -u -- timeout 5 {PFC}",
    f"case $1 in \"stop\") {OTHER};; 'start') {PFC};; esac",
    f"function set_up {{ local nic=$1; mlnx_qos -i $nic -f $2; }}\nset_up eth0 {ON_3}",
    f"sudo bash -c '{PFC}'",
    f"[Service]\nType=oneshot\nExecStart=-/usr/bin/{PFC}",
    f"cat >/etc/rc.local <<-'END'\n\t{PFC}\n\tEND\necho done",
    f"case $1 in\nstop) {OTHER};;\nstart|restart) {PFC};;\n*) exit 2;;\nesac",
    f"MODE=b; case $MODE in a) {OTHER};; b) {PFC};; *) {OTHER};; esac",
    f"command -v mlnx_qos || exit 1\n{PFC} || {OTHER}",
    f"unused() {{ {OTHER}; }}\n{PFC}\nexit 0\n{OTHER}",
    f"echo '{OTHER}'; ( {PFC} ) 2>&1 | logger",
])
def test_the_many_ways_to_write_one_line(script):
    comes_to(script, fixed("pfc { priorities = {3} }"))


@pytest.mark.parametrize("words", ["eth0 eth1 eth2", "eth{0..2}", "eth{0,1,2}", '"${NICS[@]}"', "$LIST"])
def test_loops(words):
    script = ("NICS=(eth0\n eth1); NICS+=(eth2); LIST='eth0 eth1 eth2'\n"
              f"for n in {words}\ndo mlnx_qos -i $n -f {ON_3}; done")
    assert 'port "eth0 eth1 eth2" {' in imported("mlnx_qos", script).stdout


@pytest.mark.parametrize("word", ["r{0..3}", "r{8..11}", "r{0..1}f{0,1}"])
def test_braces_give_the_names_that_bash_gives(word):
    names = run("bash", "-c", f"echo {word}").stdout.strip()
    policy = imported("mlnx_qos", f"for n in {word}; do mlnx_qos -i $n -f {ON_3}; done").stdout
    assert f'port "{names}" {{' in policy


@pytest.mark.parametrize("script, keys", [
    (f"mlnx_qos -i eth0 {CLASSES}", TABLE % ""),
    (f"mlnx_qos -i eth0 -r 0,90,0,0,0,0,0,0\nmlnx_qos -i eth0 {CLASSES}", TABLE % "max-rate = 90G"),
    (f"mlnx_qos -i eth0 {CLASSES.replace('-t', '--tc_bw')}", TABLE % ""),
    ("mlnx_qos -i eth0 --trust dscp", "app { priority 3 { dscp = {26} } }"),
    (f"{OTHER} --trust dscp", "pfc { priorities = {4} } app { priority 4 { dscp = {34} } }"),
    ("mlnx_qos -i eth0 --dscp2prio set,26,3; mlnx_qos -i eth0 --trust pcp", "roce { trust = pcp }"),
    ("for d in $(seq 24 26); do mlnx_qos -i eth0 --dscp2prio set,$d,3; done\n"
     "mlnx_qos -i eth0 --dscp2prio del,25,3 --dscp2prio set,24,5",
     "app { priority 3 { dscp = {26} } priority 5 { dscp = {24} } }"),
    ("dcb app add dev eth0 stream-port-prio 3260:4 ethtype-prio 0x8906:3; mlnx_qos -i eth0 --defltprio set,1",
     "app { priority 4 { tcp = {3260} } priority 3 { ethertype = {0x8906} } priority 1 { default = true } }"),
    ("mlnx_qos -i eth0 --prio2buffer 0,0,0,1,0,0,0,0 --buffer_size 32768,131072",
     "buffer 0 { size = 32K } buffer 1 { priorities = {3} size = 128K }"),
    ("dcb ets set dev eth0 tc-tsa 0:ets 1:ets 2:strict tc-bw 0:20 1:80 prio-tc all:0 3:1 6:2"
     "; dcb maxrate set dev eth0 tc-maxrate 1:90Gbit", TABLE % "max-rate = 90G"),
    ("lldptool -T -i eth0 -V ETS-CFG willing=no tsa=0:ets,1:ets,2:strict up2tc=3:1,6:2 tcbw=20,80",
     TABLE % ""),
    ("lldptool set-tlv -i eth0 -V APP app=3,5,26; lldptool -T -i eth0 -V PFC enabled=3",
     "app { priority 3 { dscp = {26} } } pfc { willing = true  priorities = {3} }"),
    ("dcb buffer set dev eth0 prio-buffer all:0 3:1 buffer-size 0:32K 1:131072",
     "buffer 0 { size = 32K } buffer 1 { priorities = {3} size = 128K }"),
    ("mlnx_qos -i eth0 -d os --cable_len 05; ethtool --set-tunable eth0 pfc-prevention-tout 65535",
     "take-over = true  buffers = keep  pfc { cable-length = 5  storm-guard = auto }"),
    (f"{PFC}; ethtool -A eth0 rx off tx off; ip l s dev eth0 mtu 9000",
     "mtu = 9000  pfc { priorities = {3} }"),
    (f"{PFC}; ethtool -A eth0 rx on; ifconfig eth0 mtu 4200 up",
     "mtu = 4200  pfc { priorities = {3}  global-pause = keep }"),
    (f"{OTHER}; cma_roce_tos -d mlx5_0 -t 138; echo 40 >{ECN}/roce_np/cnp_dscp"
     f"; printf '5\\n' >{ECN}/roce_np/cnp_802p_prio",
     "pfc { priorities = {4} } roce { priority = 4  dscp = 34  cnp-dscp = 40  cnp-priority = 5 }"),
    (f"echo 106 >/sys/kernel/config/rdma_cm/mlx5_0/ports/1/default_roce_tos; echo 0 >{ECN}/roce_rp/enable/3",
     "roce { dscp = 26  ecn = false }"),
])
def test_each_setting(script, keys):
    comes_to(script, fixed(keys))


@pytest.mark.parametrize("line, said", [
    ("mlxconfig -d 5e:00.0 set LLDP_NB_DCBX_P1=0", "not carried over: mlxconfig -d 5e:00.0 set"),
    ("source /etc/roce.env", "that file may change any value"),
    ("ethtool -G eth0 rx 8192", "not carried over: ethtool -G"),
    ("ethtool -A eth0 autoneg off", "'autoneg'"),
    ("ethtool -A eth0 rx on", "global pause in one direction"),
    ("ip link set eth0.100 mtu 9000", "the MTU of eth0.100, which has no DCB settings"),
    ("ip link set eth0 up mtu 9000", "only the MTU"),
    ("sysctl -w net.ipv4.tcp_ecn=1", "does nothing for RoCE"),
    (f"echo 150 > {ECN}/roce_np/min_threshold/3", "belong to the switch"),
    (f"echo 1 > {ECN}/roce_np/enable/3; echo 1 > {ECN}/roce_np/enable/5", "ECN notification on priority 5"),
    (f"echo 1 > {ECN}/roce_np/enable/3", "also sets ECN reaction, CNP's DSCP"),
    ("echo -1 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class", "the class of all queue pairs"),
    ("cma_roce_tos -d mlx5_0 -t 104", "the ToS becomes 106"),
    ("mlnx_qos -i eth0 -d fw", "never hands DCBX to the firmware"),
    ("mlnx_qos -i eth0 --cable_len 5000", "takes 1 to 999"),
    ("mlnx_qos -i eth0 --buffer_size 1024", "not carried over: the buffers' sizes"),
    ("mlnx_qos -i eth0 --dscp2prio del,8,1", "only removes entries that it added"),
    (f"mlnx_qos -i eth0 {CLASSES.replace('-t', '--tc_bw')}", "mlnx_qos itself refuses it"),
    (f"mlnx_qos -i eth0 -t 70,0,0,30,0,0,0,0 -s ets,strict,strict,ets,{STRICT[7:]}", "1, which is strict"),
    ("mlnx_qos -i ${NIC:-eth0} -d os", "${NIC:-eth0} has its default"),
    (OTHER, "line 3 overrides this value for PFC"),
    ("[ -e /x ] && mlnx_qos -i eth0 -d os", "is taken to be there"),
    ("[ -f /etc/storage ] || exit 0", "is taken to be there"),
])
def test_nothing_is_dropped_in_silence(line, said):
    script = f"mlnx_qos -i eth0 --trust dscp\n{line}\n{PFC}\n"
    assert any(number == 2 and said in message for number, message in notes("mlnx_qos", script))
    done = imported("mlnx_qos", script)
    assert any(said in note and note.startswith("in:2: note: ") for note in done.stderr.splitlines())
    assert said in " ".join(done.stdout.replace("\n#", " ").split())


def test_what_only_looks_makes_no_note():
    script = f"""set -e; echo start >&2; sleep 1; {PFC} --dscp2prio set,26,3
        mlnx_qos -i eth0 | grep -i trust; mlnx_qos -i eth0 --dscp2prio; ethtool -S eth0
        cma_roce_mode -d mlx5_0; cat {ECN}/roce_np/enable/3; ip link show eth0"""
    assert notes("mlnx_qos", script) == []


@pytest.mark.parametrize("line, said", [
    ("mlnx_qos -i eth0 --pfc 3", "--pfc takes eight values"),
    ("mlnx_qos -i eth0 --pfc 0,0,0,3,0,0,0,0", "from 0 to 1, not '3'"),
    (f"mlnx_qos -i eth0 --pcf {ON_3}", "did you mean '--pfc'?"),
    ("mlnx_qos -i eth0 --pfc", "--pfc needs a value"),
    (f"mlnx_qos --pfc {ON_3}", "needs -i"),
    ("mlnx_qos -i eth0 --trust l3", "dscp or pcp"),
    ("mlnx_qos -i eth0 --dscp2prio set,106,3", "from 0 to 63, not '106'"),
    ("mlnx_qos -i eth0 --dscp2prio 26,3", "set,DSCP,PRIORITY"),
    (f"mlnx_qos -i eth0 -t 70,20,0,0,0,0,0,0 -s ets,ets,ets,{STRICT}", "total 90, not 100"),
    (f"mlnx_qos -i eth0 -t 70,30,0,0,0,0,0,0 -s ets,strict,ets,{STRICT}", "class 1 is strict"),
    ("ethtool -A eth0 rx of", "takes on or off"),
    ("echo it's", "never closed"),
    ("if true; then echo", "this 'if' has no 'fi'"),
    ("done", "closes nothing"),
    ("echo >", "needs a file"),
    ("mlnx_qos -i 'a\"{}' -d os", "cannot be a port's name"),
    ("mlnx_qos -i 'eth0 eth1' -d os", "not one interface"),
    ("f() { f; }; f", "nests more than 32 deep"),
    ("for a in {1..999}; do for b in {1..999}; do :; done; done", "more than 200000 steps"),
    ("a=xx; for i in {1..99}; do a=$a$a; done", "at most 4096 characters"),
])
def test_a_mistake_names_its_line_and_cause(line, said):
    message = refusal("mlnx_qos", f"{PFC} \\\n  -a\n{line}\n")
    assert message.startswith("in:3: ") and said in message


@pytest.mark.parametrize("line, said", [
    ("mlnx_qos -i eth0 --cable_len $METRES", "$METRES is only known"),
    ("mlnx_qos -i eth0 $FLAGS", "$FLAGS is only known"),
    ("cma_roce_tos -d mlx5_0 -t $((26 * 4))", "$((26 * 4)) is only known"),
    (f"{{ echo 1; }} > {ECN}/roce_np/enable/3", "what this writes is only known"),
    (f"if [ -e /x ]; then P={ON_3}; else P={ON_4}; fi; mlnx_qos -i eth0 --pfc $P", "$P is only known"),
    ("M=9000; [ -e /x ] && M=1500; ip link set eth0 mtu $M", "$M is only known"),
    (f"P={ON_3}; read P; mlnx_qos -i eth0 --pfc $P", "$P is only known"),
    (f"P={ON_3}; printf -v P %s {ON_4}; mlnx_qos -i eth0 --pfc $P", "$P is only known"),
    (f"P={ON_3}; . ./site.conf; mlnx_qos -i eth0 --pfc $P", "$P is only known"),
    ("i=3; : $((i+=1)); dcb pfc set dev eth0 prio-pfc $i:on", "$i is only known"),
    (f"trap '{OTHER}' EXIT", "not known whether this runs"),
    (f"[ -e /x ] && {OTHER}", "decides whether"),
    ("if [ -e /x ]; then mlnx_qos -i a -d os; else mlnx_qos -i b -d os; fi", "decides whether"),
    ("[ -e /x ] && mlnx_qos -i eth0 -d os || ethtool -A eth0 rx on tx on", "decides whether"),
    ("if [ -e /x ]; then mlnx_qos -i a -d os; exit; fi; mlnx_qos -i b -d os", "decides whether line 2"),
    ("for n in $(ls); do [ $n = mgmt0 ] && continue; mlnx_qos -i $n -d os; done", "--port"),
    ("for n in $(ls); do case $n in eno*) continue; esac; mlnx_qos -i $n -d os; done", "--port"),
    ("for ((i = 0; i < 8; i++)); do mlnx_qos -i r$i -d os; done", "--port"),
    (f"ssh gpu1 '{OTHER}'", "cannot be followed"),
    ("bnxt_setupcc.sh -d bnxt_re0 -i eth0 -m 3", "cannot be followed"),
    ("mlnx_qos -i eth0 -p 0,0,0,1,0,0,0,0", "needs each class's share"),
    ("mlnx_qos -i eth0 -r 9,0,0,0,0,0,0,0", "the rate limits, which would be lost"),
    (f"mlnx_qos -i eth0 -s vendor,strict,strict,{STRICT}", "the 'vendor' algorithm"),
    ("mlnx_qos -i eth0 -t 70,0,0,30,0,0,0,0", "every class's algorithm"),
    ("dcb ets set dev eth1 tc-tsa all:ets tc-bw 0:70 3:30", "every priority's class"),
    ("dcb ets set dev eth1 tc-tsa all:ets tc-bw 0:70 3:30 prio-tc 3:3", "every priority's class"),
    ("cma_roce_mode -d mlx5_0 -m 1", "only sets 2"),
    ("mlnx_qos -i eth0 --trust dscp; cma_roce_tos -d mlx5_0 -t 138", "does not send RoCE to priority 3"),
    (f"P={ON_3}; P={ON_4} mlnx_qos -i eth0 --pfc $P", "$P is only known"),
    (f"export P={ON_4}; sh -c 'mlnx_qos -i eth0 --pfc ${{P:-{ON_3}}}'", "is only known"),
    ("for n in r{01..03}; do mlnx_qos -i $n -d os; done", "only a range such as"),
    (f"set -- {ON_4}; mlnx_qos -i eth0 --pfc $1", "'set' is only followed with options"),
    ("NAME=eth1; . /etc/os-release; mlnx_qos -i $NAME -d os", "--port"),
    ("for a in 1 2; do for b in 1 2; do break 2; done; done", "several loops"),
    ("case a in a) :;& b) mlnx_qos -i eth0 -d os; esac", "goes on into the next"),
])
def test_what_would_be_a_guess_is_refused_at_its_line(line, said):
    message = refusal("mlnx_qos", f"{PFC}\n{line}\n")
    assert message.startswith("in:2: ") and said in message and "dcbctl export conf" in message


@pytest.mark.parametrize("script", [
    "P=@3; for i in 1; do P=@4; done | cat; MQ $P", "P=@3; echo | { P=@4; exit; }; MQ $P",
    "P=@3; P=@4 & wait; MQ $P", "P=@3; P=@4 true; MQ $P", "MQ @3; exec true; MQ @4",
    "exec 2>/dev/null; MQ @4", "P=@3; eval 'X=1; P=@4'; MQ $P", "MQ @3; eval exit; MQ @4",
    "f() { MQ @4; }; MQ @3; eval f", "f() { sh -c 'MQ $1' sh @4; }; f @3",
    "f() { MQ @4 >&3; }; MQ @3; exec 3>&1; x=$(echo; f)", "P=@3; unset P; MQ ${P-@4}",
    "P=@3; sh <<END\nP=@4\nMQ $P\nEND"])
def test_a_variable_reaches_as_far_as_it_does_in_bash(script, folder):
    script = script.replace("MQ", "mlnx_qos -i eth0 --pfc").replace("@3", ON_3).replace("@4", ON_4)
    (folder / "mlnx_qos").write_text('#!/bin/sh\necho mlnx_qos "$@"\n')
    (folder / "mlnx_qos").chmod(0o755)
    calls = run("bash", "-c", script, env={"PATH": f"{folder}:/usr/bin"}).stdout
    assert meaning(imported("mlnx_qos", script).stdout) == meaning(imported("mlnx_qos", calls).stdout)


def test_what_matters_comes_before_the_other_lines_of_a_long_script():
    done = imported("mlnx_qos", "systemctl stop firewalld\n" * 100 + f"{PFC} -d fw")
    lines = done.stderr.splitlines()
    assert lines[0].startswith("in:101: ") and len(lines) < 15 and "90 more lines" in lines[-1]


def test_files_that_are_no_script(folder):
    assert "nothing to import" in refusal("mlnx_qos", "")
    assert "NUL byte" in refusal("mlnx_qos", b"\x7fELF\0")
    assert "at most 1 MiB" in refusal("mlnx_qos", "#" * 2**21)
    assert "Is a directory" in run(DCBCTL, "import", "mlnx_qos", folder, status=1).stderr
    assert "did you mean 'mlnx_qos'" in run(DCBCTL, "import", "mlnx-qos", "-", status=2).stderr


def test_nothing_is_run_and_its_text_stays_text(folder):
    script = f"{PFC}\ntouch {folder}/a $(touch {folder}/b) `touch {folder}/c` '\x1b[2J\n port \"*\" {{}}'\n"
    done = imported("mlnx_qos", script)
    assert not list(folder.iterdir()) and "\x1b" not in done.stdout + done.stderr
    assert meaning(done.stdout) == meaning(fixed("pfc { priorities = {3} }"))


@pytest.mark.parametrize("how", AS_SAVED)
@pytest.mark.parametrize("sample", ["connectx.sh", "training.sh"])
def test_a_script_as_people_save_it_reads_like_a_clean_one(sample, how):
    text = (SAMPLES / sample).read_text()
    saved, clean = (imported("mlnx_qos", each, "--port", "nic0") for each in (AS_SAVED[how](text), text))
    assert saved.stdout == clean.stdout


@pytest.mark.parametrize("lines, keys", [
    ("mlnx_qos -i eth0 --pfc 0,0,0,0,0,0,0,0; ethtool -A eth0 rx on tx on", ["global-pause = on"]),
    ("ethtool -A eth0 rx off tx off; mlnx_qos -i eth0 --pfc 0,0,0,0,0,0,0,0", ["global-pause = off"]),
    ("mlnx_qos -i eth0 --pfc 0,0,0,0,0,0,0,0; ethtool -A eth0 rx off tx on", ["global-pause = tx"]),
    ("mlnx_qos -i eth0 --pfc 0,0,0,0,0,0,0,0; cma_roce_tos -d mlx5_0 -t 106", ["lossless = false"]),
    ("mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,0,0,1,0,0"
     "; echo 162 >/sys/class/infiniband/mlx5_0/tc/1/traffic_class",
     ["force-tos = true", "dscp = 40", "priority = 5"])])
def test_pause_lossy_roce_and_the_forced_class_are_carried_over(lines, keys):
    done = imported("mlnx_qos", lines + "\n")
    assert set(keys) <= {line.strip() for line in done.stdout.splitlines()}
    assert "not carried over" not in done.stderr
