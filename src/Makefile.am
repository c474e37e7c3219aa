sbin_PROGRAMS = dcbxd dcbctl

# Each folder is a library, and may use only those that follow it here. The linker reads each once.
noinst_LIBRARIES = libtools.a libdaemon.a librecord.a libreport.a libconfig.a libkernel.a libcore.a \
	libwire.a libutil.a
DCBX_LIBS = librecord.a libreport.a libconfig.a libkernel.a libcore.a libwire.a libutil.a \
	$(CONFUSE_LIBS) $(JANSSON_LIBS)
DAEMON_LIBS = libdaemon.a $(DCBX_LIBS) $(EVENT_LIBS) $(NL_LIBS) $(CAPNG_LIBS) $(SECCOMP_LIBS)

dcbxd_SOURCES = src/dcbxd/main.c
dcbxd_LDADD = $(DAEMON_LIBS)

dcbctl_LDADD = libtools.a $(DCBX_LIBS) $(NL_LIBS) $(PCAP_LIBS) $(ZLIB_LIBS) $(YAML_LIBS)
dcbctl_SOURCES = \
	src/dcbctl/capture.c \
	src/dcbctl/check.c \
	src/dcbctl/child.c src/dcbctl/child.h \
	src/dcbctl/cli.c src/dcbctl/cli.h \
	src/dcbctl/client.c src/dcbctl/client.h \
	src/dcbctl/commands.c \
	src/dcbctl/compare.c \
	src/dcbctl/export.c \
	src/dcbctl/hands.c \
	src/dcbctl/history.c \
	src/dcbctl/import.c \
	src/dcbctl/inject.c \
	src/dcbctl/main.c \
	src/dcbctl/moment.c src/dcbctl/moment.h \
	src/dcbctl/probe.c \
	src/dcbctl/query.c \
	src/dcbctl/replay.c \
	src/dcbctl/report.c \
	src/dcbctl/run.c \
	src/dcbctl/scan.c \
	src/dcbctl/selftest.c \
	src/dcbctl/since.c src/dcbctl/since.h \
	src/dcbctl/suggest.c \
	src/dcbctl/watch.c

libtools_a_SOURCES = \
	src/tools/compare/blame.c \
	src/tools/compare/cabling.c \
	src/tools/compare/census.c \
	src/tools/compare/compare.c src/tools/compare/compare.h \
	src/tools/compare/comparison.c src/tools/compare/comparison.h \
	src/tools/compare/document.c src/tools/compare/document.h \
	src/tools/compare/findings.c \
	src/tools/compare/fleet.c src/tools/compare/fleet.h \
	src/tools/compare/input.c src/tools/compare/input.h \
	src/tools/compare/leaf_groups.c src/tools/compare/leaf_groups.h \
	src/tools/compare/majority.c \
	src/tools/compare/ports.c \
	src/tools/compare/remarks.c src/tools/compare/remarks.h \
	src/tools/compare/shape.c src/tools/compare/shape.h \
	src/tools/compare/stream.c src/tools/compare/stream.h \
	src/tools/compare/topology.c src/tools/compare/topology.h \
	src/tools/compare/traits.c src/tools/compare/traits.h \
	src/tools/export/advice.c \
	src/tools/export/advice_qos.c \
	src/tools/export/conf.c \
	src/tools/export/esxi.c \
	src/tools/export/export.h \
	src/tools/export/job.c src/tools/export/job.h \
	src/tools/export/job_devices.c src/tools/export/job_devices.h \
	src/tools/export/leaves.c src/tools/export/leaves.h \
	src/tools/export/lldpd.c \
	src/tools/export/mlnx_qos.c \
	src/tools/export/nccl.c \
	src/tools/export/nfd.c \
	src/tools/export/nicctl.c \
	src/tools/export/rails.c \
	src/tools/export/suggest.c src/tools/export/suggest.h \
	src/tools/export/switch/cumulus.c \
	src/tools/export/switch/eos.c \
	src/tools/export/switch/nxos.c \
	src/tools/export/switch/onyx.c \
	src/tools/export/switch/sonic.c \
	src/tools/export/switch/switch.c src/tools/export/switch/switch.h \
	src/tools/import/dcb.c \
	src/tools/import/derive.c \
	src/tools/import/derive_tables.c \
	src/tools/import/draft.c src/tools/import/draft.h \
	src/tools/import/import.c src/tools/import/import.h \
	src/tools/import/invocation.c \
	src/tools/import/lldptool.c \
	src/tools/import/mlnx_qos.c \
	src/tools/import/nmstate.c src/tools/import/nmstate.h \
	src/tools/import/nmstate_qaz.c \
	src/tools/import/nodes.c src/tools/import/nodes.h \
	src/tools/import/shell.h \
	src/tools/import/shell_builtins.c \
	src/tools/import/shell_choice.c \
	src/tools/import/shell_flow.c \
	src/tools/import/shell_simple.c \
	src/tools/import/shell_test.c \
	src/tools/import/shell_tokens.c \
	src/tools/import/shell_variables.c \
	src/tools/import/shell_words.c \
	src/tools/import/tools.c \
	src/tools/import/tools_link.c \
	src/tools/import/tools_roce.c \
	src/tools/import/trace.c \
	src/tools/import/unnamed.c \
	src/tools/probe/hops.c src/tools/probe/hops.h \
	src/tools/probe/icmp.c src/tools/probe/icmp.h \
	src/tools/probe/prober.c src/tools/probe/prober.h \
	src/tools/probe/render.c \
	src/tools/probe/route.c src/tools/probe/route.h \
	src/tools/probe/sample.c src/tools/probe/sample.h \
	src/tools/probe/sweep.c src/tools/probe/sweep.h \
	src/tools/probe/trials.c src/tools/probe/trials.h \
	src/tools/probe/walk.c src/tools/probe/walk.h \
	src/tools/render/counters.c \
	src/tools/render/details.c \
	src/tools/render/events.c \
	src/tools/render/failure.c src/tools/render/failure.h \
	src/tools/render/findings.c \
	src/tools/render/functions.c \
	src/tools/render/job.c \
	src/tools/render/page.c src/tools/render/page.h \
	src/tools/render/path.c \
	src/tools/render/peers.c \
	src/tools/render/render.h \
	src/tools/render/summary.c \
	src/tools/render/verdict.c src/tools/render/verdict.h \
	src/tools/render/writes.c \
	src/tools/replay/capture_file.c src/tools/replay/capture_file.h \
	src/tools/replay/cuts.c src/tools/replay/cuts.h \
	src/tools/replay/formats.c src/tools/replay/formats.h \
	src/tools/replay/pauses.c src/tools/replay/pauses.h \
	src/tools/replay/pcapng.c src/tools/replay/pcapng.h \
	src/tools/replay/simulator.c src/tools/replay/simulator.h \
	src/tools/replay/simulator_notes.c \
	src/tools/replay/timeline.c src/tools/replay/timeline.h \
	src/tools/replay/traffic.c src/tools/replay/traffic.h \
	src/tools/selftest/judge.c \
	src/tools/selftest/login.c \
	src/tools/selftest/nic.c src/tools/selftest/nic.h \
	src/tools/selftest/selftest.c src/tools/selftest/selftest.h \
	src/tools/support/answer.c \
	src/tools/support/gather.c \
	src/tools/support/mask.c src/tools/support/mask.h \
	src/tools/support/mask_frame.c \
	src/tools/support/report_file.h \
	src/tools/support/stand_ins.c

# All of the daemon but its main(), so that tests can reach it.
libdaemon_a_SOURCES = \
	src/dcbxd/listen.c src/dcbxd/listen.h \
	src/dcbxd/common/log.c src/dcbxd/common/log.h \
	src/dcbxd/common/notify.c src/dcbxd/common/notify.h \
	src/dcbxd/common/options.c src/dcbxd/common/options.h \
	src/dcbxd/common/privileges.c src/dcbxd/common/privileges.h \
	src/dcbxd/common/selection.c src/dcbxd/common/selection.h \
	src/dcbxd/engine/acceptor.c src/dcbxd/engine/acceptor.h \
	src/dcbxd/engine/choice.c src/dcbxd/engine/choice.h \
	src/dcbxd/engine/commands.c src/dcbxd/engine/commands.h \
	src/dcbxd/engine/control.c src/dcbxd/engine/control.h \
	src/dcbxd/engine/dry_run.c src/dcbxd/engine/dry_run.h \
	src/dcbxd/engine/engine.c src/dcbxd/engine/engine.h \
	src/dcbxd/engine/engine_port.c src/dcbxd/engine/engine_port.h \
	src/dcbxd/engine/hands.c src/dcbxd/engine/hands.h \
	src/dcbxd/engine/heartbeat.c src/dcbxd/engine/heartbeat.h \
	src/dcbxd/engine/history.c src/dcbxd/engine/history.h \
	src/dcbxd/engine/http.c src/dcbxd/engine/http.h \
	src/dcbxd/engine/intent.c src/dcbxd/engine/intent.h \
	src/dcbxd/engine/links.c src/dcbxd/engine/links.h \
	src/dcbxd/engine/memory.c src/dcbxd/engine/memory.h \
	src/dcbxd/engine/poll.c src/dcbxd/engine/poll.h \
	src/dcbxd/engine/ports.c src/dcbxd/engine/ports.h \
	src/dcbxd/engine/recording.c src/dcbxd/engine/recording.h \
	src/dcbxd/engine/reload.c src/dcbxd/engine/reload.h \
	src/dcbxd/engine/request.c src/dcbxd/engine/request.h \
	src/dcbxd/engine/roster.c src/dcbxd/engine/roster.h \
	src/dcbxd/engine/rx.c src/dcbxd/engine/rx.h \
	src/dcbxd/engine/sandbox.c src/dcbxd/engine/sandbox.h \
	src/dcbxd/engine/surveys.c src/dcbxd/engine/surveys.h \
	src/dcbxd/engine/wires.c src/dcbxd/engine/wires.h \
	src/dcbxd/ipc/channel.c src/dcbxd/ipc/channel.h \
	src/dcbxd/ipc/message.c src/dcbxd/ipc/message.h \
	src/dcbxd/ipc/outbox.c src/dcbxd/ipc/outbox.h \
	src/dcbxd/privileged/counting.c \
	src/dcbxd/privileged/lost_routes.c src/dcbxd/privileged/lost_routes.h \
	src/dcbxd/privileged/nic_process.c src/dcbxd/privileged/nic_process.h \
	src/dcbxd/privileged/policy_opener.c src/dcbxd/privileged/policy_opener.h \
	src/dcbxd/privileged/policy_watch.c src/dcbxd/privileged/policy_watch.h \
	src/dcbxd/privileged/readings.c \
	src/dcbxd/privileged/requests.c \
	src/dcbxd/privileged/roster_store.c src/dcbxd/privileged/roster_store.h \
	src/dcbxd/privileged/route_watch.c \
	src/dcbxd/privileged/state_store.c \
	src/dcbxd/privileged/watch.c

librecord_a_SOURCES = \
	src/record/faults_json.c src/record/faults_json.h \
	src/record/history_file.c src/record/history_file.h \
	src/record/kept_file.c src/record/kept_file.h \
	src/record/nic_json.c src/record/nic_json.h \
	src/record/notes.c src/record/notes.h \
	src/record/recorder.c src/record/recorder.h \
	src/record/roster_file.c src/record/roster_file.h \
	src/record/state_commitment.c \
	src/record/state_evidence.c \
	src/record/state_file.c src/record/state_file.h \
	src/record/state_gate.c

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

libkernel_a_SOURCES = \
	src/kernel/addresses.c src/kernel/addresses.h \
	src/kernel/arp.c src/kernel/arp.h \
	src/kernel/asset.c src/kernel/asset.h \
	src/kernel/clock.h \
	src/kernel/dcbnl.c src/kernel/dcbnl.h \
	src/kernel/device.c src/kernel/device.h \
	src/kernel/ethtool.c src/kernel/ethtool.h \
	src/kernel/fib.c src/kernel/fib.h \
	src/kernel/files.c src/kernel/files.h \
	src/kernel/former.c src/kernel/former.h \
	src/kernel/functions.c src/kernel/functions.h \
	src/kernel/gateways.c src/kernel/gateways.h \
	src/kernel/gids.c src/kernel/gids.h \
	src/kernel/hotplug.c src/kernel/hotplug.h \
	src/kernel/inventory.c src/kernel/inventory.h \
	src/kernel/ip_command.c src/kernel/ip_command.h \
	src/kernel/knobs.c src/kernel/knobs.h \
	src/kernel/landmarks.c src/kernel/landmarks.h \
	src/kernel/links.c src/kernel/links.h \
	src/kernel/membership.c src/kernel/membership.h \
	src/kernel/namespaces.c src/kernel/namespaces.h \
	src/kernel/netlink.c src/kernel/netlink.h \
	src/kernel/nic_io.c src/kernel/nic_io.h \
	src/kernel/packet.c src/kernel/packet.h \
	src/kernel/path.c src/kernel/path.h \
	src/kernel/pcie.c src/kernel/pcie.h \
	src/kernel/raw.c src/kernel/raw.h \
	src/kernel/rdma.c src/kernel/rdma.h \
	src/kernel/rdma_cm.c src/kernel/rdma_cm.h \
	src/kernel/reach.c src/kernel/reach.h \
	src/kernel/routes.c src/kernel/routes.h \
	src/kernel/stack.c src/kernel/stack.h \
	src/kernel/statistics.c src/kernel/statistics.h \
	src/kernel/survey.c src/kernel/survey.h \
	src/kernel/transceiver.c src/kernel/transceiver.h \
	src/kernel/users.c src/kernel/users.h \
	src/kernel/vendor_script.c src/kernel/vendor_script.h \
	src/kernel/vlans.c src/kernel/vlans.h \
	src/kernel/whereabouts.c src/kernel/whereabouts.h

libcore_a_SOURCES = \
	src/core/aftermath.c \
	src/core/evidence.c src/core/evidence.h \
	src/core/poll.c \
	src/core/port.c src/core/port.h \
	src/core/port_private.h \
	src/core/receive.c \
	src/core/saved_state.c src/core/saved_state.h \
	src/core/simulated.c \
	src/core/update.c \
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
	src/core/findings/parts.c \
	src/core/findings/path.c \
	src/core/findings/peer.c \
	src/core/findings/qos_path.c src/core/findings/qos_path.h \
	src/core/findings/rdma.c \
	src/core/findings/reach.c \
	src/core/findings/roce.c \
	src/core/findings/routes.c \
	src/core/findings/status.c src/core/findings/status.h \
	src/core/findings/switch_port.c \
	src/core/findings/symptoms.c src/core/findings/symptoms.h \
	src/core/findings/view.h \
	src/core/host/bond.c src/core/host/bond.h \
	src/core/host/host.c src/core/host/host.h \
	src/core/host/parents.c \
	src/core/host/rails.c src/core/host/rails.h \
	src/core/model/apps.c src/core/model/apps.h \
	src/core/model/counters.c src/core/model/counters.h \
	src/core/model/dcb_values.c src/core/model/dcb_values.h \
	src/core/model/describe.c src/core/model/describe.h \
	src/core/model/ets.c src/core/model/ets.h \
	src/core/model/event.c src/core/model/event.h \
	src/core/model/item_text.c \
	src/core/model/items.c src/core/model/items.h \
	src/core/model/link.h \
	src/core/model/lookup.c src/core/model/lookup.h \
	src/core/model/nic_state.c src/core/model/nic_state.h \
	src/core/model/objection.c src/core/model/objection.h \
	src/core/model/optics.c src/core/model/optics.h \
	src/core/model/pausing.c src/core/model/pausing.h \
	src/core/model/prefix.c src/core/model/prefix.h \
	src/core/model/ranges.c src/core/model/ranges.h \
	src/core/model/rdma_traffic.c src/core/model/rdma_traffic.h \
	src/core/model/routes.c src/core/model/routes.h \
	src/core/model/survey.c src/core/model/survey.h \
	src/core/model/troubles.c src/core/model/troubles.h \
	src/core/model/use.c src/core/model/use.h \
	src/core/protocol/advert.c src/core/protocol/advert.h \
	src/core/protocol/basic_tlvs.c src/core/protocol/basic_tlvs.h \
	src/core/protocol/buffers.c src/core/protocol/buffers.h \
	src/core/protocol/cee.c src/core/protocol/cee.h \
	src/core/protocol/cee_convert.c \
	src/core/protocol/endpoint.h \
	src/core/protocol/finding_id.c src/core/protocol/finding_id.h \
	src/core/protocol/grace.h \
	src/core/protocol/guard.c src/core/protocol/guard.h \
	src/core/protocol/lldp_text.c src/core/protocol/lldp_text.h \
	src/core/protocol/negotiate.c src/core/protocol/negotiate.h \
	src/core/protocol/neighbors.c src/core/protocol/neighbors.h \
	src/core/protocol/offer.c src/core/protocol/offer.h \
	src/core/protocol/peer.c src/core/protocol/peer.h \
	src/core/protocol/policy.c src/core/protocol/policy.h \
	src/core/protocol/reason.c \
	src/core/protocol/roce.c src/core/protocol/roce.h \
	src/core/protocol/saved.c \
	src/core/protocol/txtimer.c src/core/protocol/txtimer.h \
	src/core/reconcile/bounces.c src/core/reconcile/bounces.h \
	src/core/reconcile/commitment.c src/core/reconcile/commitment.h \
	src/core/reconcile/decision.c src/core/reconcile/decision.h \
	src/core/reconcile/drift.c \
	src/core/reconcile/gate.c src/core/reconcile/gate.h \
	src/core/reconcile/goal.c src/core/reconcile/goal.h \
	src/core/reconcile/harm.c src/core/reconcile/harm.h \
	src/core/reconcile/pace.c src/core/reconcile/pace.h \
	src/core/reconcile/plan.c src/core/reconcile/plan.h \
	src/core/reconcile/plan_app.c \
	src/core/reconcile/plan_ets.c \
	src/core/reconcile/plan_next.c src/core/reconcile/plan_next.h \
	src/core/reconcile/reconcile.c src/core/reconcile/reconcile.h \
	src/core/reconcile/review.c \
	src/core/reconcile/round.c src/core/reconcile/round.h \
	src/core/reconcile/saved.c src/core/reconcile/saved.h \
	src/core/reconcile/settings.c src/core/reconcile/settings.h \
	src/core/reconcile/upkeep.h \
	src/core/reconcile/wanted.c src/core/reconcile/wanted.h \
	src/core/reconcile/way_back.c src/core/reconcile/way_back.h \
	src/core/reconcile/writes.c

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
	src/util/pool.c src/util/pool.h \
	src/util/suggest.c src/util/suggest.h \
	src/util/text.c src/util/text.h \
	src/util/time.h \
	src/util/token_bucket.h \
	src/util/u64map.c src/util/u64map.h
