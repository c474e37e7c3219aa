/* Every command, with its help. */
#include "dcbctl/cli.h"

#define ANY SIZE_MAX
#define FROM_HELP "      --from FILE   read what 'dcbctl report' wrote, and not the daemon\n"

static const struct command commands[] = {
	{ "show", "[PORT...]", "a line per port; with PORT, each value and its reason", 0, ANY,
	  BIT(FLAG_FROM), run_show,
	  "With PORT, the policy, the peer, the value in force and the NIC stand side\n"
	  "by side. Wherever a command takes ports, it also takes a bond's name, a\n"
	  "glob such as 'rail*', or @ROLE.\n"
	  "\n" FROM_HELP "\n"
	  "Examples:\n"
	  "  dcbctl show\n"
	  "  dcbctl show ens8f0\n"
	  "  dcbctl --json show | jq '.ports[] | {name, state}'\n" },
	{ "peer", "[PORT...]", "all that each neighbour advertises", 0, ANY, BIT(FLAG_FROM),
	  run_peer,
	  FROM_HELP "\n"
		    "Examples:\n"
		    "  dcbctl peer ens8f0\n"
		    "  dcbctl --json peer | jq '.ports[].neighbors[].system_name'\n" },
	{ "check", "[PORT...]", "what is wrong, the evidence and the fix", 0, ANY,
	  BIT(FLAG_DSCP) | BIT(FLAG_EXPLAIN) | BIT(FLAG_FAIL_ON) | BIT(FLAG_FORMAT) |
		  BIT(FLAG_FROM),
	  run_check,
	  "Exits 0 if each thing that a job needs was seen to be there, and there is no\n"
	  "finding that the policy does not ignore.\n"
	  "\n"
	  "      --dscp N         also say whether this DSCP is lossless here\n"
	  "      --explain        print each link of the chain, with its evidence\n"
	  "      --fail-on error  exit 0 if there are only warnings\n"
	  "      --format brief   one line of port names and finding ids\n"
	  "      --format nagios  one line with performance data; exits 0 to 3\n"
	  "      --from FILE      read what 'dcbctl report' wrote, and not the daemon\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl check\n"
	  "  dcbctl check --explain ens8f0\n"
	  "  dcbctl check @compute --fail-on error --format brief\n"
	  "  dcbctl check ens8f0 --dscp 59\n" },
	{ "scan", "", "listen, and check this host without a daemon", 0, 0,
	  BIT(FLAG_TIMEOUT) | BIT(FLAG_EXPLAIN) | BIT(FLAG_FAIL_ON) | BIT(FLAG_FORMAT), run_scan,
	  "Listens until each port's switch has spoken, and then does as 'check' does.\n"
	  "It needs root, sends and writes nothing, and leaves nothing.\n"
	  "\n"
	  "      --timeout S      listen for at most S seconds (default 40)\n"
	  "      --explain        print the chain of evidence\n"
	  "      --fail-on error  let warnings pass\n"
	  "      --format F       text, brief or nagios\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl scan\n" },
	{ "selftest", "PORT", "try each setting on an idle port, and restore it", 1, 1, 0,
	  run_selftest,
	  "Writes each setting, reads it back and times each bounce. It exits 1 if the NIC\n"
	  "does not do what dcbxd believes of its driver. THE LINK BOUNCES several times.\n"
	  "It needs root, and refuses a port that is in use or would lose a route.\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl selftest ens8f0\n" },
	{ "report", "", "write one file for a ticket", 0, 0, BIT(FLAG_WRITE) | BIT(FLAG_NO_MASK),
	  run_report,
	  "It has the policy, the versions, the state, the history, the frames and the\n"
	  "NICs' raw readings. Names and addresses are replaced by stand-ins.\n"
	  "\n"
	  "  -w, --write FILE  write it to this file\n"
	  "      --no-mask     keep the names and addresses\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl report -w gpu7.json\n"
	  "  dcbctl check --from gpu7.json\n" },
	{ "wait", "[PORT...]", "block until the ports are settled and ready", 0, ANY,
	  BIT(FLAG_TIMEOUT), run_wait,
	  "Warnings are ignored. It also waits for the daemon and the ports to appear.\n"
	  "\n"
	  "      --timeout S  give up after S seconds (default 60)\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl wait ens8f0 ens8f1 --timeout 90 && start-job\n" },
	{ "run", "[PORT...] -- CMD", "run a job with RoCE's marks, and count its traffic", 0, ANY,
	  BIT(FLAG_TIMEOUT) | BIT(FLAG_NO_GID_INDEX), run_job,
	  "Waits until the ports are ready, sets the variables of 'export nccl', and runs\n"
	  "CMD. Then it says on standard error what the NICs counted, and on which priority\n"
	  "the RDMA traffic went. It exits as CMD does. perftest's programs, which read no\n"
	  "variables, get the same values as options.\n"
	  "\n"
	  "      --timeout S     give up if the ports are not ready after S seconds (60)\n"
	  "      --no-gid-index  let each library choose its own GID\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl run -- torchrun train.py\n"
	  "  dcbctl run rail0 -- ib_write_bw 10.1.0.2\n" },
	{ "counters", "[PORT...]", "pauses, discards, bytes and LLDP, with rates", 0, ANY,
	  BIT(FLAG_WATCH) | BIT(FLAG_SINCE), run_counters,
	  "Wherever PFC is on or RoCE runs, the totals are read now, and the rates are of\n"
	  "the last 5 s. A counter that the driver lacks is left out.\n"
	  "\n"
	  "      --watch       print them again every 2 s\n"
	  "      --since FILE  only what has grown since FILE was saved with --json\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl counters ens8f0 --watch\n"
	  "  dcbctl --json counters > before.json; run-job\n"
	  "  dcbctl counters --since before.json\n" },
	{ "history", "[PORT...]", "what changed, when, and what caused it", 0, ANY,
	  BIT(FLAG_SINCE) | BIT(FLAG_FROM), run_history,
	  "It prints each port's last 100 events, from before a restart or a reboot too.\n"
	  "\n"
	  "      --since TIME  all events from 02:14, '2026-12-30 02:14' or 90m ago on\n" FROM_HELP
	  "\n"
	  "Examples:\n"
	  "  dcbctl history ens8f0 --since 02:10\n"
	  "  dcbctl --json history | jq '.events[] | select(.kind == \"write\")'\n" },
	{ "monitor", "[PORT...]", "print changes as they happen", 0, ANY, 0, run_monitor,
	  "With --json, each event is one JSON object on its own line.\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl monitor\n" },
	{ "metrics", "", "print Prometheus metrics", 0, 0, 0, run_metrics,
	  "Examples:\n"
	  "  dcbctl metrics | grep dcbxd_finding\n" },
	{ "suggest", "", "print a commented policy for this host", 0, 0, BIT(FLAG_PROFILE),
	  run_suggest,
	  "It goes by what dcbxd sees of each port and its switch, so let dcbxd observe\n"
	  "all ports for half a minute first. Nothing is changed.\n"
	  "\n"
	  "      --profile P  give RoCE's ports this profile\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl suggest > dcbxd.conf\n" },
	{ "reload", "", "read the policy again, all or nothing", 0, 0,
	  BIT(FLAG_DRY_RUN) | BIT(FLAG_CONFIG), run_reload,
	  "      --dry-run      only list the writes and link bounces that it would cause\n"
	  "  -c, --config FILE  with --dry-run, as if FILE were installed as the policy\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl reload --dry-run -c new.conf\n"
	  "  dcbctl reload\n" },
	{ "apply", "PORT...", "make the writes that are held", 0, ANY,
	  BIT(FLAG_ALL) | BIT(FLAG_DRY_RUN), run_apply,
	  "The link may bounce, and the port's users may be hurt; it lists them. It also\n"
	  "lifts the limits on writes and bounces.\n"
	  "\n"
	  "      --all      every port that has such a write\n"
	  "      --dry-run  only list the writes\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl apply --all --dry-run\n"
	  "  dcbctl apply ens8f0\n" },
	{ "pause", "[PORT...]", "stop all writing; LLDP goes on", 0, ANY, 0, run_pause,
	  "Use it before you change a NIC by hand. The pause lasts through reloads,\n"
	  "restarts of dcbxd and reboots, until 'dcbctl resume'.\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl pause ens8f0\n" },
	{ "resume", "[PORT...]", "write again, after a pause or a rollback", 0, ANY, 0, run_resume,
	  "It lists the writes that follow. They wait for a job as any change does.\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl resume\n" },
	{ "rollback", "[PORT...]", "put back what dcbxd has changed, and pause", 0, ANY, 0,
	  run_rollback,
	  "Each port gets back what it had before dcbxd first wrote to it in this boot,\n"
	  "with its VLANs and functions. The writes wait for a job as any change does.\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl rollback\n" },
	{ "clear", "PORT...", "forget hardware faults, and ports that are missing", 0, ANY,
	  BIT(FLAG_ALL), run_clear,
	  "Link errors, flaps, lossless discards and the loss of a port stay errors\n"
	  "through restarts and reboots. Clear them once the hardware is repaired, or\n"
	  "the port is meant to be gone. It lists what it has cleared.\n"
	  "\n"
	  "      --all  every port, missing ones included\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl clear ens8f0\n" },
	{ "export", "FORMAT [PORT...]", "print what is in force for another tool", 1, ANY,
	  BIT(FLAG_WRITE) | BIT(FLAG_WATCH) | BIT(FLAG_NO_GID_INDEX), run_export,
	  "Formats:\n"
	  "  nccl      the variables for NCCL, UCX and NVSHMEM, safe to eval\n"
	  "  conf      a policy that records the NIC as it is\n"
	  "  mlnx_qos  a script for a host without dcbxd\n"
	  "  nicctl    the commands that set PFC on AMD's Pollara\n"
	  "  esxi      the commands for an ESXi host\n"
	  "  lldpd     the lines that make lldpd only listen on our ports\n"
	  "  nxos, eos, cumulus, onyx, sonic\n"
	  "            the commands for the switch port; review them first\n"
	  "  nfd       Kubernetes node labels, for Node Feature Discovery\n"
	  "\n"
	  "  -w, --write FILE  replace this file, in one step\n"
	  "      --watch       keep running, and print or write again at each change\n"
	  "      --no-gid-index\n"
	  "                    with nccl, let each library choose its own GID\n"
	  "\n"
	  "Examples:\n"
	  "  vars=$(dcbctl export nccl --no-gid-index) && eval \"$vars\"\n"
	  "  dcbctl export conf > before-the-change.conf\n"
	  "  dcbctl export cumulus ens8f0\n" },
	{ "import", "FORMAT FILE", "turn another tool's settings into a policy", 2, 2,
	  BIT(FLAG_PORT), run_import,
	  "Nothing in FILE is run; - is standard input. What the policy cannot carry is\n"
	  "listed in its comments and on standard error.\n"
	  "\n"
	  "Formats:\n"
	  "  mlnx_qos  a boot script with mlnx_qos, dcb or lldptool, or the trace of\n"
	  "            'BASH_XTRACEFD=7 bash -x SCRIPT 7>trace'\n"
	  "  nmstate   NodeNetworkConfigurationPolicy documents\n"
	  "\n"
	  "      --port NAME  the ports that the script sets up without naming them\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl import mlnx_qos /usr/local/bin/roce-qos.sh > dcbxd.conf\n"
	  "  kubectl get nncp -o yaml | dcbctl import nmstate -\n" },
	{ "compare", "FILE...", "find the host, cable or switch that differs", 1, ANY,
	  BIT(FLAG_FORMAT) | BIT(FLAG_PORT), run_compare,
	  "Each FILE is the output of 'dcbctl --json show', a folder of such files, or -\n"
	  "for standard input. A file may be gzipped, and may have many hosts' output,\n"
	  "also as a JSON array or with a prefix for each host. It needs no daemon, and\n"
	  "exits 1 if anything stands out or cannot be read.\n"
	  "\n"
	  "      --format slurm  print a topology.conf of the hosts that share leaves\n"
	  "      --port PORT     group them by this port, glob or @role\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl compare reports/\n"
	  "  dcbctl compare --format slurm reports/ > topology.conf\n"
	  "  clush -w 'gpu[1-64]' dcbctl --json show 2>&1 | dcbctl compare -\n" },
	{ "probe", "PORT ADDRESS", "follow RoCE's marks and MTU across the fabric", 2, 2,
	  BIT(FLAG_FLOWS) | BIT(FLAG_DSCP) | BIT(FLAG_TIMEOUT), run_probe,
	  "Sends UDP packets to ADDRESS, and reads from the ICMP answers what arrived and\n"
	  "what was lost at each hop. The far host needs nothing installed, but with\n"
	  "Linux's default limit on ICMP a run takes four minutes. It needs CAP_NET_RAW,\n"
	  "and exits 1 on a fault, or if a flow could not be judged.\n"
	  "\n"
	  "      --flows N    try N source ports (default 16, at most 256)\n"
	  "      --dscp N     use this DSCP in place of the one that RoCE has on PORT\n"
	  "      --timeout S  stop after S seconds (default 600, and 15 for each flow)\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl probe rail0 10.1.0.2\n"
	  "  dcbctl probe bond0.100 2001:db8:1::2 --flows 64\n" },
	{ "replay", "FILE", "negotiate with a capture, without a daemon or a NIC", 1, 1,
	  BIT(FLAG_CONFIG) | BIT(FLAG_AS) | BIT(FLAG_PORT) | BIT(FLAG_DRIVER) | BIT(FLAG_DSCP) |
		  BIT(FLAG_FAIL_ON),
	  run_replay,
	  "FILE is pcap or pcapng, gzipped or not, or - for standard input. Each station\n"
	  "that sends LLDP gets a port of its own, named by its address. It exits as\n"
	  "'check' does, and also with 1 if a frame that matters could not be judged.\n"
	  "\n"
	  "  -c, --config POLICY  use this policy, not the built-in port \"*\" {}\n"
	  "      --as MAC         play this station: one port hears all the others\n"
	  "      --port NAME      the name under which the policy sees the port\n"
	  "      --driver NAME    apply this driver's quirks, such as mlx5_core or ice\n"
	  "      --dscp N         also say whether this DSCP would be lossless\n"
	  "      --fail-on error  exit 0 if there are only warnings\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl replay switch.pcap\n"
	  "  dcbctl replay both.pcapng --as 00:00:5e:00:53:02 --driver ice\n" },
	{ "capture", "PORT -w FILE", "save the frames that the daemon remembers", 1, 1,
	  BIT(FLAG_WRITE), run_capture,
	  "Replayed with the same policy, the file reproduces the daemon's decisions.\n"
	  "\n"
	  "  -w, --write FILE  the pcap file, or - for standard output\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl capture ens8f0 -w report.pcap\n"
	  "  dcbctl replay report.pcap -c /etc/dcbxd.conf\n" },
	{ "inject", "FILE IFACE", "send a capture's LLDP frames on a link", 2, 2,
	  BIT(FLAG_AS) | BIT(FLAG_REALTIME), run_inject,
	  "For a lab: the far end treats the frames as coming from its neighbour.\n"
	  "\n"
	  "      --as MAC    the far end plays this station, so its frames are not sent\n"
	  "      --realtime  keep every gap; otherwise none lasts more than a second\n"
	  "\n"
	  "Examples:\n"
	  "  dcbctl inject switch.pcap veth1\n" },
};

const struct command *command_at(size_t index)
{
	return index < COUNT_OF(commands) ? &commands[index] : NULL;
}
