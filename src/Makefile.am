sbin_PROGRAMS = dcbxd dcbctl
noinst_LIBRARIES = libdcbx.a libdaemon.a libimport.a

# What both programs and the tests share.
libdcbx_a_SOURCES = \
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
	src/config/section.h \
	src/config/source.c src/config/source.h \
	src/config/tree.c \
	src/core/advert.c src/core/advert.h \
	src/core/apps.c src/core/apps.h \
	src/core/base.c src/core/base.h \
	src/core/bond.c src/core/bond.h \
	src/core/bounces.c src/core/bounces.h \
	src/core/buffers.c src/core/buffers.h \
	src/core/cee.c src/core/cee.h \
	src/core/cee_convert.c \
	src/core/counters.c src/core/counters.h \
	src/core/describe.c src/core/describe.h \
	src/core/drift.c \
	src/core/drivers/bnxt.c \
	src/core/drivers/driver.c src/core/drivers/driver.h \
	src/core/drivers/generic.c \
	src/core/drivers/hns3.c \
	src/core/drivers/i40e.c \
	src/core/drivers/ice.c \
	src/core/drivers/ixgbe.c \
	src/core/drivers/mlx4.c \
	src/core/drivers/mlx5.c \
	src/core/drivers/qede.c \
	src/core/ets.c src/core/ets.h \
	src/core/event.c src/core/event.h \
	src/core/findings.c src/core/findings.h \
	src/core/findings_counters.c \
	src/core/findings_nic.c \
	src/core/findings_peer.c \
	src/core/findings_roce.c \
	src/core/fit.c src/core/fit.h \
	src/core/forecast.c src/core/forecast.h \
	src/core/gate.c src/core/gate.h \
	src/core/guard.c src/core/guard.h \
	src/core/hold.h \
	src/core/identity.c src/core/identity.h \
	src/core/index.c src/core/index.h \
	src/core/items.c \
	src/core/ledger.c src/core/ledger.h \
	src/core/link.h \
	src/core/memory.c src/core/memory.h \
	src/core/move.c src/core/move.h \
	src/core/negotiate.c src/core/negotiate.h \
	src/core/neighbors.c src/core/neighbors.h \
	src/core/nic.c src/core/nic.h \
	src/core/offer.c src/core/offer.h \
	src/core/pace.c src/core/pace.h \
	src/core/path.c src/core/path.h \
	src/core/peer.c src/core/peer.h \
	src/core/permit.c \
	src/core/plan.c src/core/plan.h \
	src/core/plan_app.c \
	src/core/plan_ets.c \
	src/core/policy.c src/core/policy.h \
	src/core/port.c src/core/port.h \
	src/core/preview.c \
	src/core/program.c src/core/program.h \
	src/core/ranges.c src/core/ranges.h \
	src/core/reason.c \
	src/core/receive.c \
	src/core/recorder.c src/core/recorder.h \
	src/core/roce.c src/core/roce.h \
	src/core/round.c src/core/round.h \
	src/core/routes.c src/core/routes.h \
	src/core/settings.c src/core/settings.h \
	src/core/status.c src/core/status.h \
	src/core/suggest.c src/core/suggest.h \
	src/core/text.c src/core/text.h \
	src/core/turns.c src/core/turns.h \
	src/core/txtimer.c src/core/txtimer.h \
	src/core/values.c src/core/values.h \
	src/core/want.c src/core/want.h \
	src/core/writes.c \
	src/report/json.h \
	src/report/json_counters.c \
	src/report/json_neighbor.c \
	src/report/json_port.c \
	src/report/json_settings.c \
	src/report/json_values.c \
	src/report/metrics.c src/report/metrics.h \
	src/report/notes.c src/report/notes.h \
	src/report/page.c src/report/page.h \
	src/report/render.h \
	src/report/render_counters.c \
	src/report/render_details.c \
	src/report/render_events.c \
	src/report/render_findings.c \
	src/report/render_peers.c \
	src/report/render_summary.c \
	src/report/render_writes.c \
	src/report/state_file.c src/report/state_file.h \
	src/report/state_gate.c \
	src/wire/cee.h \
	src/wire/cursor.h \
	src/wire/dcb.h \
	src/wire/escape.c src/wire/escape.h \
	src/wire/ether.c src/wire/ether.h \
	src/wire/lldpdu.c src/wire/lldpdu.h \
	src/wire/tlv.h \
	src/wire/tlv_basic.c \
	src/wire/tlv_cee.c \
	src/wire/tlv_ieee.c \
	src/wire/tlv_link.c
DCBX_LIBS = libdcbx.a $(CONFUSE_LIBS) $(JANSSON_LIBS)

# All of the daemon but its main(), so that tests can reach it.
libdaemon_a_SOURCES = \
	src/dcbxd/acceptor.c src/dcbxd/acceptor.h \
	src/dcbxd/arbiter.c \
	src/dcbxd/channel.c src/dcbxd/channel.h \
	src/dcbxd/clerk.c src/dcbxd/clerk.h \
	src/dcbxd/commands.c \
	src/dcbxd/control.c src/dcbxd/control.h \
	src/dcbxd/dry_run.c \
	src/dcbxd/engine.c src/dcbxd/engine.h \
	src/dcbxd/http.c src/dcbxd/http.h \
	src/dcbxd/intake.c src/dcbxd/intake.h \
	src/dcbxd/journal.c src/dcbxd/journal.h \
	src/dcbxd/links.c \
	src/dcbxd/listen.c src/dcbxd/listen.h \
	src/dcbxd/log.c src/dcbxd/log.h \
	src/dcbxd/managed.c \
	src/dcbxd/message.c src/dcbxd/message.h \
	src/dcbxd/nic_process.c src/dcbxd/nic_process.h \
	src/dcbxd/nic_requests.c \
	src/dcbxd/nic_watch.c \
	src/dcbxd/notify.c src/dcbxd/notify.h \
	src/dcbxd/options.c src/dcbxd/options.h \
	src/dcbxd/outbox.c src/dcbxd/outbox.h \
	src/dcbxd/policy_watch.c src/dcbxd/policy_watch.h \
	src/dcbxd/privileges.c src/dcbxd/privileges.h \
	src/dcbxd/recording.c \
	src/dcbxd/reload.c \
	src/dcbxd/request.c src/dcbxd/request.h \
	src/dcbxd/sandbox.c src/dcbxd/sandbox.h \
	src/dcbxd/selection.c src/dcbxd/selection.h \
	src/dcbxd/siblings.c \
	src/dcbxd/state_store.c \
	src/nic/addresses.c src/nic/addresses.h \
	src/nic/dcbnl.c src/nic/dcbnl.h \
	src/nic/device.c src/nic/device.h \
	src/nic/ethtool.c src/nic/ethtool.h \
	src/nic/files.c src/nic/files.h \
	src/nic/hotplug.c src/nic/hotplug.h \
	src/nic/knobs.c src/nic/knobs.h \
	src/nic/links.c src/nic/links.h \
	src/nic/netlink.c src/nic/netlink.h \
	src/nic/nic_io.c src/nic/nic_io.h \
	src/nic/packet.c src/nic/packet.h \
	src/nic/rdma.c src/nic/rdma.h \
	src/nic/rdma_cm.c src/nic/rdma_cm.h \
	src/nic/routes.c src/nic/routes.h \
	src/nic/statistics.c src/nic/statistics.h \
	src/nic/vlans.c src/nic/vlans.h
DAEMON_LIBS = libdaemon.a $(DCBX_LIBS) $(EVENT_LIBS) $(NL_LIBS) $(CAPNG_LIBS) $(SECCOMP_LIBS)

dcbxd_SOURCES = src/dcbxd/main.c
dcbxd_LDADD = $(DAEMON_LIBS)

libimport_a_SOURCES = \
	src/import/draft.c src/import/draft.h \
	src/import/import.c src/import/import.h \
	src/import/mlnx_qos.c \
	src/import/nmstate.c src/import/nmstate.h \
	src/import/nmstate_qaz.c \
	src/import/nodes.c src/import/nodes.h \
	src/import/settle.c \
	src/import/settle_tables.c \
	src/import/shell.h \
	src/import/shell_flow.c \
	src/import/shell_simple.c \
	src/import/shell_tokens.c \
	src/import/shell_variables.c \
	src/import/shell_words.c \
	src/import/tools.c \
	src/import/tools_link.c \
	src/import/tools_roce.c

dcbctl_SOURCES = \
	src/dcbctl/capture.c \
	src/dcbctl/capture_file.c src/dcbctl/capture_file.h \
	src/dcbctl/cli.c src/dcbctl/cli.h \
	src/dcbctl/client.c src/dcbctl/client.h \
	src/dcbctl/commands.c \
	src/dcbctl/export.c src/dcbctl/export.h \
	src/dcbctl/export_conf.c \
	src/dcbctl/export_cumulus.c \
	src/dcbctl/export_eos.c \
	src/dcbctl/export_esxi.c \
	src/dcbctl/export_mlnx_qos.c \
	src/dcbctl/export_nccl.c \
	src/dcbctl/export_nfd.c \
	src/dcbctl/export_nxos.c \
	src/dcbctl/export_onyx.c \
	src/dcbctl/export_switch.c src/dcbctl/export_switch.h \
	src/dcbctl/import.c \
	src/dcbctl/in_force.c src/dcbctl/in_force.h \
	src/dcbctl/inject.c \
	src/dcbctl/main.c \
	src/dcbctl/pauses.c src/dcbctl/pauses.h \
	src/dcbctl/query.c \
	src/dcbctl/rails.c \
	src/dcbctl/replay.c \
	src/dcbctl/stage.c src/dcbctl/stage.h \
	src/dcbctl/stage_notes.c \
	src/dcbctl/timeline.c src/dcbctl/timeline.h \
	src/dcbctl/watch.c
# From the daemon's library it takes only the look-up of GIDs.
dcbctl_LDADD = libimport.a libdaemon.a $(DCBX_LIBS) $(PCAP_LIBS) $(ZLIB_LIBS) $(YAML_LIBS)
