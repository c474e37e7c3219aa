# shellcheck shell=bash
# Completion of dcbctl(8) for bash. It does not need the bash-completion package.

# Offers the lines of its input that begin with $cur. A port's name may hold shell syntax, which
# "compgen -W" would expand, so each is quoted and compared as plain text.
_dcbctl_offer() {
	local word
	while IFS= read -r word; do
		printf -v word %q "$word"
		[[ $word != "$cur"* ]] || COMPREPLY+=("$word")
	done
}

_dcbctl_words() {
	_dcbctl_offer < <(printf '%s\n' "$@")
}

_dcbctl_ports() {
	_dcbctl_offer < <("${program/#\~\//$HOME/}" ${socket:+-S "${socket/#\~\//$HOME/}"} show 2>/dev/null |
		awk '!NF { exit } NR > 1 && !/^ / { print $1 }')
}

_dcbctl_interfaces() {
	_dcbctl_offer < <(command ls -1N /sys/class/net 2>/dev/null)
}

# Readline completes and quotes file names itself.
_dcbctl_files() {
	compopt -o default
}

_dcbctl_options() {
	_dcbctl_words --socket --json --help --version
	case $command in
	check) _dcbctl_words --dscp --explain --fail-on --format --from ;;
	show | peer) _dcbctl_words --from ;;
	history) _dcbctl_words --since --from ;;
	scan) _dcbctl_words --timeout --explain --fail-on --format ;;
	report) _dcbctl_words --write --no-mask ;;
	apply) _dcbctl_words --all --dry-run ;;
	clear) _dcbctl_words --all ;;
	wait) _dcbctl_words --timeout ;;
	run) _dcbctl_words --timeout --no-gid-index ;;
	counters) _dcbctl_words --watch --since ;;
	reload) _dcbctl_words --dry-run --config ;;
	suggest) _dcbctl_words --profile ;;
	probe) _dcbctl_words --flows --dscp --timeout ;;
	replay) _dcbctl_words --config --as --port --driver --dscp --fail-on ;;
	export) _dcbctl_words --write --watch --no-gid-index ;;
	import) _dcbctl_words --port ;;
	compare) _dcbctl_words --format --port ;;
	capture) _dcbctl_words --write ;;
	inject) _dcbctl_words --as --realtime ;;
	esac
}

_dcbctl_arguments() {
	case $command:$position in
	:0 | help:1)
		_dcbctl_words show peer check wait run counters history monitor metrics reload apply clear \
			scan selftest report pause resume rollback export import suggest compare probe replay capture inject
		;;
	export:1) _dcbctl_words nccl conf mlnx_qos nicctl esxi nxos eos cumulus onyx sonic lldpd nfd ;;
	import:1) _dcbctl_words mlnx_qos nmstate ;;
	import:2 | compare:* | replay:1 | inject:1) _dcbctl_files ;;
	inject:2 | selftest:1) _dcbctl_interfaces ;;
	show:* | peer:* | check:* | wait:* | run:* | counters:* | history:* | monitor:* | apply:* | clear:* | export:* | \
		pause:* | resume:* | rollback:* | capture:1 | probe:1)
		_dcbctl_ports
		;;
	esac
}

_dcbctl() {
	local program=$1 cur=$2 command='' socket='' position=0 option='' word i
	COMPREPLY=()

	# Bash splits "--as=00:00" at "=" and ":", so split the line again, at unescaped blanks only.
	local -a words
	# shellcheck disable=SC2162 # a backslash does escape here
	IFS=$' \t' read -a words <<<"${COMP_LINE:0:COMP_POINT}."
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		word=${words[i]}
		if [[ $option ]]; then
			[[ $option != -S && $option != --socket ]] || socket=$word
			option=
			continue
		fi
		case $word in
		-[Scw] | --socket | --config | --write | --as | --port | --driver | --dscp | --timeout | --fail-on | \
			--format | --since | --flows | --profile | --from) option=$word ;;
		--)
			_dcbctl_files
			return
			;;
		--socket=*) socket=${word#*=} ;;
		-S*) socket=${word#-S} ;;
		-*) ;;
		*) command=${command:-$word} position=$((position + 1)) ;;
		esac
	done
	socket=${socket//[\"\']/}
	[[ ${words[-1]} != --*=* ]] || option=${words[-1]%%=*}

	case $option in
	-[Scw] | --socket | --config | --write | --since | --from) _dcbctl_files ;;
	--fail-on) _dcbctl_words warning error ;;
	--profile) _dcbctl_words roce roce-training roce-mixed roce-lossy ;;
	--format) if [[ $command == compare ]]; then _dcbctl_words text slurm; else _dcbctl_words text brief nagios; fi ;;
	--driver) _dcbctl_words mlx5_core mlx4_en bnxt_en ice i40e ixgbe qede hns3 ionic ;;
	?*) ;;
	*) if [[ $cur == -* ]]; then _dcbctl_options; else _dcbctl_arguments; fi ;;
	esac
}

complete -F _dcbctl dcbctl
