sbin_PROGRAMS = dcbxd dcbctl

# Each folder is a library, and may use only those that follow it here. The linker reads each once.
noinst_LIBRARIES = libdaemon.a libprobe.a libfleet.a libimport.a libexport.a libreplay.a librecord.a \
	librender.a libreport.a libconfig.a libkernel.a libcore.a libwire.a libutil.a
DCBX_LIBS = librecord.a librender.a libreport.a libconfig.a libkernel.a libcore.a libwire.a \
	libutil.a $(CONFUSE_LIBS) $(JANSSON_LIBS)
DAEMON_LIBS = libdaemon.a $(DCBX_LIBS) $(EVENT_LIBS) $(NL_LIBS) $(CAPNG_LIBS) $(SECCOMP_LIBS)

dcbxd_SOURCES = src/dcbxd/main.c
dcbxd_LDADD = $(DAEMON_LIBS)

dcbctl_LDADD = libprobe.a libfleet.a libimport.a libexport.a libreplay.a $(DCBX_LIBS) \
	$(PCAP_LIBS) $(ZLIB_LIBS) $(YAML_LIBS)
dcbctl_SOURCES = \
	src/dcbctl/capture.c \
	src/dcbctl/check.c \
	src/dcbctl/cli.c src/dcbctl/cli.h \
	src/dcbctl/client.c src/dcbctl/client.h \
	src/dcbctl/commands.c \
	src/dcbctl/compare.c \
	src/dcbctl/export.c \
	src/dcbctl/import.c \
	src/dcbctl/inject.c \
	src/dcbctl/main.c \
	src/dcbctl/probe.c \
	src/dcbctl/query.c \
	src/dcbctl/replay.c \
	src/dcbctl/since.c src/dcbctl/since.h \
	src/dcbctl/suggest.c \
	src/dcbctl/watch.c

# All of the daemon but its main(), so that tests can reach it.
libdaemon_a_SOURCES = \
	src/dcbxd/common/log.c src/dcbxd/common/log.h \
	src/dcbxd/common/notify.c src/dcbxd/common/notify.h \
	src/dcbxd/common/options.c src/dcbxd/common/options.h \
	src/dcbxd/common/privileges.c src/dcbxd/common/privileges.h \
	src/dcbxd/common/selection.c src/dcbxd/common/selection.h \
	src/dcbxd/engine/acceptor.c src/dcbxd/engine/acceptor.h \
	src/dcbxd/engine/arbiter.c \
	src/dcbxd/engine/choice.c \
	src/dcbxd/engine/commands.c \
	src/dcbxd/engine/control.c src/dcbxd/engine/control.h \
	src/dcbxd/engine/dry_run.c \
	src/dcbxd/engine/engine.c src/dcbxd/engine/engine.h \
	src/dcbxd/engine/engine_port.c \
	src/dcbxd/engine/heartbeat.c src/dcbxd/engine/heartbeat.h \
	src/dcbxd/engine/history.c src/dcbxd/engine/history.h \
	src/dcbxd/engine/host_news.c \
	src/dcbxd/engine/http.c src/dcbxd/engine/http.h \
	src/dcbxd/engine/intent.c src/dcbxd/engine/intent.h \
	src/dcbxd/engine/links.c \
	src/dcbxd/engine/memory.c \
	src/dcbxd/engine/recording.c \
	src/dcbxd/engine/reload.c src/dcbxd/engine/reload.h \
	src/dcbxd/engine/request.c src/dcbxd/engine/request.h \
	src/dcbxd/engine/roster.c src/dcbxd/engine/roster.h \
	src/dcbxd/engine/rx.c src/dcbxd/engine/rx.h \
	src/dcbxd/engine/sandbox.c src/dcbxd/engine/sandbox.h \
	src/dcbxd/engine/surveys.c src/dcbxd/engine/surveys.h \
	src/dcbxd/ipc/channel.c src/dcbxd/ipc/channel.h \
	src/dcbxd/ipc/message.c src/dcbxd/ipc/message.h \
	src/dcbxd/ipc/outbox.c src/dcbxd/ipc/outbox.h \
	src/dcbxd/listen.c src/dcbxd/listen.h
include src/dcbxd/privileged/Makefile.am

libprobe_a_SOURCES = \
	src/probe/icmp.c src/probe/icmp.h \
	src/probe/prober.c src/probe/prober.h \
	src/probe/render.c \
	src/probe/route.c src/probe/route.h \
	src/probe/sweep.c src/probe/sweep.h \
	src/probe/walk.c src/probe/walk.h

libfleet_a_SOURCES = \
	src/fleet/blame.c \
	src/fleet/cabling.c \
	src/fleet/census.c \
	src/fleet/compare.c src/fleet/compare.h \
	src/fleet/comparison.h \
	src/fleet/findings.c \
	src/fleet/fleet.c src/fleet/fleet.h \
	src/fleet/input.c src/fleet/input.h \
	src/fleet/majority.c \
	src/fleet/ports.c \
	src/fleet/stream.c src/fleet/stream.h \
	src/fleet/traits.c src/fleet/traits.h

libimport_a_SOURCES = \
	src/import/dcb.c \
	src/import/derive.c \
	src/import/derive_tables.c \
	src/import/draft.c src/import/draft.h \
	src/import/import.c src/import/import.h \
	src/import/lldptool.c \
	src/import/mlnx_qos.c \
	src/import/nmstate.c src/import/nmstate.h \
	src/import/nmstate_qaz.c \
	src/import/nodes.c src/import/nodes.h \
	src/import/shell.h \
	src/import/shell_builtins.c \
	src/import/shell_case.c \
	src/import/shell_choice.c \
	src/import/shell_flow.c src/import/shell_flow.h \
	src/import/shell_loops.c \
	src/import/shell_simple.c src/import/shell_simple.h \
	src/import/shell_test.c \
	src/import/shell_tokens.c \
	src/import/shell_variables.c \
	src/import/shell_words.c \
	src/import/tools.c \
	src/import/tools_link.c \
	src/import/tools_roce.c \
	src/import/trace.c

libexport_a_SOURCES = \
	src/export/advice.c \
	src/export/conf.c \
	src/export/esxi.c \
	src/export/export.h \
	src/export/in_force.c src/export/in_force.h \
	src/export/job_devices.c src/export/job_devices.h \
	src/export/lldpd.c \
	src/export/mlnx_qos.c \
	src/export/nccl.c \
	src/export/nfd.c \
	src/export/nicctl.c \
	src/export/rails.c \
	src/export/suggest.c src/export/suggest.h \
	src/export/switch/cumulus.c \
	src/export/switch/eos.c \
	src/export/switch/nxos.c \
	src/export/switch/onyx.c \
	src/export/switch/sonic.c \
	src/export/switch/switch.c src/export/switch/switch.h

libreplay_a_SOURCES = \
	src/replay/capture_file.c src/replay/capture_file.h \
	src/replay/formats.c src/replay/formats.h \
	src/replay/pauses.c src/replay/pauses.h \
	src/replay/pcapng.c src/replay/pcapng.h \
	src/replay/simulator.c src/replay/simulator.h \
	src/replay/simulator_notes.c \
	src/replay/timeline.c src/replay/timeline.h \
	src/replay/traffic.c src/replay/traffic.h

librecord_a_SOURCES = \
	src/record/faults_json.c src/record/faults_json.h \
	src/record/kept_file.c src/record/kept_file.h \
	src/record/roster_file.c src/record/roster_file.h \
	src/record/nic_json.c src/record/nic_json.h \
	src/record/notes.c src/record/notes.h \
	src/record/recorder.c src/record/recorder.h \
	src/record/state_commitment.c \
	src/record/state_evidence.c \
	src/record/state_file.c src/record/state_file.h \
	src/record/state_gate.c

librender_a_SOURCES = \
	src/render/counters.c \
	src/render/details.c \
	src/render/events.c \
	src/render/failure.c src/render/failure.h \
	src/render/findings.c \
	src/render/functions.c \
	src/render/page.c src/render/page.h \
	src/render/peers.c \
	src/render/render.h \
	src/render/summary.c \
	src/render/verdict.c src/render/verdict.h \
	src/render/writes.c

libreport_a_SOURCES = \
	src/report/json.h \
	src/report/json_counters.c \
	src/report/json_neighbor.c \
	src/report/json_path.c \
	src/report/json_port.c \
	src/report/json_settings.c \
	src/report/json_use.c \
	src/report/json_values.c \
	src/report/json_verdict.c \
	src/report/metrics.c src/report/metrics.h \
	src/report/reader.c src/report/reader.h

libconfig_a_SOURCES = \
	src/config/app_lists.c \
	src/config/buffers.c \
	src/config/classes.c \
	src/config/config.h \
	src/config/convert.c \
	src/config/files.c \
	src/config/keys.c src/config/keys.h \
	src/config/parse.c \
	src/config/print.c src/config/print.h \
	src/config/reader.h \
	src/config/resolve.c \
	src/config/scan.c \
	src/config/section.c src/config/section.h \
	src/config/source.c src/config/source.h \
	src/config/tree.c

include src/kernel/Makefile.am

libcore_a_SOURCES = \
	src/core/dcb/apps.c src/core/dcb/apps.h \
	src/core/dcb/dcb_values.c src/core/dcb/dcb_values.h \
	src/core/dcb/describe.c src/core/dcb/describe.h \
	src/core/dcb/ets.c src/core/dcb/ets.h \
	src/core/dcb/objection.c src/core/dcb/objection.h \
	src/core/dcbx/advert.c src/core/dcbx/advert.h \
	src/core/dcbx/cee.c src/core/dcbx/cee.h \
	src/core/dcbx/cee_convert.c \
	src/core/dcbx/grace.h \
	src/core/dcbx/guard.c src/core/dcbx/guard.h \
	src/core/dcbx/negotiate.c src/core/dcbx/negotiate.h \
	src/core/dcbx/offer.c src/core/dcbx/offer.h \
	src/core/dcbx/peer.c src/core/dcbx/peer.h \
	src/core/dcbx/reason.c \
	src/core/dcbx/saved.c \
	src/core/drivers/bnxt.c \
	src/core/drivers/driver.c src/core/drivers/driver.h \
	src/core/drivers/fit.c src/core/drivers/fit.h \
	src/core/drivers/generic.c \
	src/core/drivers/hns3.c \
	src/core/drivers/i40e.c \
	src/core/drivers/ice.c \
	src/core/drivers/ionic.c \
	src/core/drivers/ixgbe.c \
	src/core/drivers/ledger.c src/core/drivers/ledger.h \
	src/core/drivers/mlx4.c \
	src/core/drivers/mlx5.c \
	src/core/drivers/qede.c \
	src/core/events/event.c src/core/events/event.h \
	src/core/evidence.c src/core/evidence.h \
	src/core/findings/buffers.c \
	src/core/findings/causes.c \
	src/core/findings/chain.c src/core/findings/chain.h \
	src/core/findings/counters.c \
	src/core/findings/faults.c src/core/findings/faults.h \
	src/core/findings/findings.c src/core/findings/findings.h \
	src/core/findings/gate.c \
	src/core/findings/host.c src/core/findings/host.h \
	src/core/findings/judging.c src/core/findings/judging.h \
	src/core/findings/marks.c \
	src/core/findings/nic.c \
	src/core/findings/offer.c \
	src/core/findings/path.c \
	src/core/findings/peer.c \
	src/core/findings/rdma.c \
	src/core/findings/reach.c \
	src/core/findings/roce.c \
	src/core/findings/routes.c \
	src/core/host/bond.c src/core/host/bond.h \
	src/core/host/host.c src/core/host/host.h \
	src/core/host/parents.c \
	src/core/host/rails.c src/core/host/rails.h \
	src/core/host/turns.c src/core/host/turns.h \
	src/core/lldp/basic_tlvs.c src/core/lldp/basic_tlvs.h \
	src/core/lldp/lldp_text.c src/core/lldp/lldp_text.h \
	src/core/lldp/neighbors.c src/core/lldp/neighbors.h \
	src/core/lldp/txtimer.c src/core/lldp/txtimer.h \
	src/core/nic/counters.c src/core/nic/counters.h \
	src/core/nic/item_text.c \
	src/core/nic/items.c src/core/nic/items.h \
	src/core/nic/link.h \
	src/core/nic/lookup.c src/core/nic/lookup.h \
	src/core/nic/nic_state.c src/core/nic/nic_state.h \
	src/core/nic/prefix.c src/core/nic/prefix.h \
	src/core/nic/ranges.c src/core/nic/ranges.h \
	src/core/nic/routes.c src/core/nic/routes.h \
	src/core/nic/survey.c src/core/nic/survey.h \
	src/core/nic/use.c src/core/nic/use.h \
	src/core/plan/goal.c src/core/plan/goal.h \
	src/core/plan/harm.c src/core/plan/harm.h \
	src/core/plan/plan.c src/core/plan/plan.h \
	src/core/plan/plan_app.c \
	src/core/plan/plan_ets.c \
	src/core/plan/plan_next.c src/core/plan/plan_next.h \
	src/core/plan/round.c src/core/plan/round.h \
	src/core/plan/settings.c src/core/plan/settings.h \
	src/core/policy/endpoint.h \
	src/core/policy/finding_id.c src/core/policy/finding_id.h \
	src/core/policy/policy.c src/core/policy/policy.h \
	src/core/poll.c \
	src/core/port.c src/core/port.h \
	src/core/port_private.h \
	src/core/receive.c \
	src/core/reconcile/bounces.c src/core/reconcile/bounces.h \
	src/core/reconcile/commitment.c src/core/reconcile/commitment.h \
	src/core/reconcile/drift.c \
	src/core/reconcile/gate.c src/core/reconcile/gate.h \
	src/core/reconcile/pace.c src/core/reconcile/pace.h \
	src/core/reconcile/reconcile.c src/core/reconcile/reconcile.h \
	src/core/reconcile/review.c \
	src/core/reconcile/saved.c src/core/reconcile/saved.h \
	src/core/reconcile/verdict.c src/core/reconcile/verdict.h \
	src/core/reconcile/wanted.c src/core/reconcile/wanted.h \
	src/core/reconcile/writes.c \
	src/core/roce/buffers.c src/core/roce/buffers.h \
	src/core/roce/roce.c src/core/roce/roce.h \
	src/core/saved_state.c src/core/saved_state.h \
	src/core/simulated.c \
	src/core/status/qos_path.c src/core/status/qos_path.h \
	src/core/status/status.c src/core/status/status.h \
	src/core/status/symptoms.c src/core/status/symptoms.h \
	src/core/status/view.h \
	src/core/update.c

libwire_a_SOURCES = \
	src/wire/cee.h \
	src/wire/dcb.h \
	src/wire/ether.c src/wire/ether.h \
	src/wire/ip.c src/wire/ip.h \
	src/wire/lldpdu.c src/wire/lldpdu.h \
	src/wire/tlv.h \
	src/wire/tlv_basic.c \
	src/wire/tlv_cee.c \
	src/wire/tlv_ieee.c \
	src/wire/tlv_link.c

libutil_a_SOURCES = \
	src/util/alloc.c src/util/alloc.h \
	src/util/bits.h \
	src/util/cursor.h \
	src/util/escape.c src/util/escape.h \
	src/util/hash.c src/util/hash.h \
	src/util/suggest.c src/util/suggest.h \
	src/util/text.c src/util/text.h \
	src/util/time.h \
	src/util/token_bucket.h \
	src/util/u64map.c src/util/u64map.h
