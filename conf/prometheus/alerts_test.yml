# promtool test rules alerts_test.yml. There is one sample a minute.
rule_files: [alerts.yml]
evaluation_interval: 1m
group_eval_order: [dcbxd, dcbxd-fleet]

tests:
  - name: a daemon that stays away, but not a restart or another job
    interval: 1m
    input_series:
      - {series: 'up{job="dcbxd", instance="a"}', values: 1 0x9 1x5}
      - {series: 'up{job="dcbxd", instance="b"}', values: 1 0 1x14}
      - {series: 'up{job="node", instance="a"}', values: 0x16}
    alert_rule_test:
      - {alertname: DcbxdDown, eval_time: 5m, exp_alerts: []}
      - alertname: DcbxdDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: dcbxd, instance: a, severity: warning}
            exp_annotations: {summary: "a: dcbxd cannot be scraped"}
      - {alertname: DcbxdDown, eval_time: 11m, exp_alerts: []}

  - name: a change that has waited a day, but not one that is made before then
    interval: 1m
    input_series:
      - {series: 'dcbxd_change_pending_seconds{instance="a", port="p0"}', values: 86280+60x5}
      - {series: 'dcbxd_change_pending_seconds{instance="a", port="p1"}', values: 86280 86340 0x3}
    alert_rule_test:
      - {alertname: DcbxdChangePending, eval_time: 1m, exp_alerts: []}
      - alertname: DcbxdChangePending
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: warning}
            exp_annotations: {summary: "a p0: a change has waited for a day; see dcbctl check"}

  - name: a port that lacks evidence, but not one whose error has an alert of its own
    interval: 1m
    input_series:
      - {series: 'dcbxd_port_ready{instance="a", port="p0"}', values: 0x9}
      - {series: 'dcbxd_port_ready{instance="a", port="p1"}', values: 0x9}
      - {series: 'dcbxd_port_ready{instance="a", port="p2"}', values: 0 1x8}
      - {series: 'dcbxd_finding{instance="a", port="p1", id="link-down", severity="error"}', values: 1x9}
    alert_rule_test:
      - {alertname: DcbxdEvidenceLacking, eval_time: 4m, exp_alerts: []}
      - alertname: DcbxdEvidenceLacking
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: critical}
            exp_annotations: {summary: "a p0: the port is not ready; see dcbctl check --explain"}

  - name: an error that lasts, but not a short one, a warning or one with its own alert
    interval: 1m
    input_series:
      - {series: 'dcbxd_finding{instance="a", port="p0", id="pfc-mismatch", severity="error"}', values: 1x9 stale}
      - {series: 'dcbxd_finding{instance="a", port="p1", id="link-down", severity="error"}', values: 1x2 stale}
      - {series: 'dcbxd_finding{instance="b", port="p0", id="ecn-off", severity="warning"}', values: 1x10}
      - {series: 'dcbxd_finding{instance="c", port="p0", id="pause-storm", severity="error"}', values: 1x10}
    alert_rule_test:
      - {alertname: DcbxdErrorFinding, eval_time: 4m, exp_alerts: []}
      - alertname: DcbxdErrorFinding
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, id: pfc-mismatch, severity: critical}
            exp_annotations: {summary: "a p0: pfc-mismatch; see dcbctl check"}
      - {alertname: DcbxdErrorFinding, eval_time: 10m, exp_alerts: []}

  - name: new link errors and three flaps, but not old errors or one flap
    interval: 1m
    input_series:
      - {series: 'dcbxd_crc_errors_total{instance="a", port="p0"}', values: 7x4 9x25}
      - {series: 'dcbxd_link_flaps_total{instance="b", port="p0"}', values: 0x2 1 2 3x25}
      - {series: 'dcbxd_link_flaps_total{instance="c", port="p0"}', values: 0x4 1x25}
    alert_rule_test:
      - {alertname: DcbxdLinkUnhealthy, eval_time: 3m, exp_alerts: []}
      - alertname: DcbxdLinkUnhealthy
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: warning}
            exp_annotations: {summary: "a p0: the link has errors or flaps; check the cable"}
          - exp_labels: {instance: b, port: p0, severity: warning}
            exp_annotations: {summary: "b p0: the link has errors or flaps; check the cable"}
      - {alertname: DcbxdLinkUnhealthy, eval_time: 25m, exp_alerts: []}

  - name: retransmissions that last, but not a burst
    interval: 1m
    input_series:
      - {series: 'dcbxd_rdma_ack_timeouts_total{instance="a", port="p0"}', values: 0+5x20}
      - {series: 'dcbxd_rdma_retransmissions_total{instance="b", port="p0"}', values: 0 900x20}
    alert_rule_test:
      - {alertname: DcbxdRetransmissions, eval_time: 10m, exp_alerts: []}
      - alertname: DcbxdRetransmissions
        eval_time: 17m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: warning}
            exp_annotations: {summary: "a p0: RoCE keeps sending packets again; see dcbctl probe"}

  - name: a port that is slower than its role, but not one without a role
    interval: 1m
    input_series:
      - {series: 'dcbxd_link_speed_bytes{instance="a", port="p0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_link_speed_bytes{instance="b", port="p0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_link_speed_bytes{instance="c", port="p0", role="compute"}', values: 4x20}
      - {series: 'dcbxd_link_speed_bytes{instance="a", port="p1"}', values: 8x20}
      - {series: 'dcbxd_link_speed_bytes{instance="b", port="p1"}', values: 8x20}
      - {series: 'dcbxd_link_speed_bytes{instance="c", port="p1"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="a", port="p0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="b", port="p0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="c", port="p0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="a", port="p1"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="b", port="p1"}', values: 1x20}
      - {series: 'dcbxd_link_up{instance="c", port="p1"}', values: 1x20}
    alert_rule_test:
      - alertname: DcbxdDiffersFromFleet
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: c, port: p0, role: compute, setting: link_speed_bytes, severity: warning}
            exp_annotations: {summary: "c p0: link_speed_bytes is 4, unlike most ports"}

  - name: a pause storm, but not another finding
    interval: 1m
    input_series:
      - {series: 'dcbxd_finding{instance="a", port="p0", id="pause-storm", severity="error"}', values: 1x2 stale}
      - {series: 'dcbxd_finding{instance="b", port="p0", id="roce-lossy", severity="error"}', values: 1x3}
    alert_rule_test:
      - {alertname: DcbxdPauseStorm, eval_time: 0m, exp_alerts: []}
      - alertname: DcbxdPauseStorm
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, id: pause-storm, severity: critical}
            exp_annotations: {summary: "a p0: pause storm; see dcbctl counters"}
      - {alertname: DcbxdPauseStorm, eval_time: 3m, exp_alerts: []}

  - name: new discards on a lossless priority, but not old ones or those on a lossy one
    interval: 1m
    input_series:
      - {series: 'dcbxd_discards_total{instance="a", port="p0", priority="3"}', values: 7x4 9x10}
      - {series: 'dcbxd_discards_total{instance="a", port="p0", priority="0"}', values: 0+100x15}
      - {series: 'dcbxd_pfc_enabled{instance="a", port="p0", priority="3"}', values: 1x15}
      - {series: 'dcbxd_pfc_enabled{instance="a", port="p0", priority="0"}', values: 0x15}
      - {series: 'dcbxd_finding{instance="a", port="p0", id="lossless-discards", severity="error"}', values: _x6 1 stale}
      - {series: 'dcbxd_finding{instance="b", port="p0", id="lossless-discards", severity="error"}', values: _x6 1 stale}
    alert_rule_test:
      - {alertname: DcbxdLosslessDiscards, eval_time: 4m, exp_alerts: []}
      - alertname: DcbxdLosslessDiscards
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: critical}
            exp_annotations: {summary: "a p0: discards on a lossless priority; see dcbctl check"}
      - alertname: DcbxdLosslessDiscards
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: critical}
            exp_annotations: {summary: "a p0: discards on a lossless priority; see dcbctl check"}
          - exp_labels: {instance: b, port: p0, severity: critical}
            exp_annotations: {summary: "b p0: discards on a lossless priority; see dcbctl check"}
      - {alertname: DcbxdLosslessDiscards, eval_time: 12m, exp_alerts: []}

  - name: three bounces, but not two or a restart of the daemon
    interval: 1m
    input_series:
      - {series: 'dcbxd_nic_link_bounces_total{instance="a", port="p0"}', values: 0x15 1 2 3x20}
      - {series: 'dcbxd_nic_link_bounces_total{instance="b", port="p0"}', values: 0x15 1 2x21}
      - {series: 'dcbxd_nic_link_bounces_total{instance="c", port="p0"}', values: 9x15 0x22}
    alert_rule_test:
      - {alertname: DcbxdLinkBounces, eval_time: 17m, exp_alerts: []}
      - alertname: DcbxdLinkBounces
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: warning}
            exp_annotations: {summary: "a p0: writes keep bouncing the link; see dcbctl history"}
      - {alertname: DcbxdLinkBounces, eval_time: 35m, exp_alerts: []}

  - name: a write that failed lately
    interval: 1m
    input_series:
      - {series: 'dcbxd_nic_write_failures_total{instance="a", port="p0"}', values: 2x4 3x20}
    alert_rule_test:
      - {alertname: DcbxdWriteFailures, eval_time: 4m, exp_alerts: []}
      - alertname: DcbxdWriteFailures
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, port: p0, severity: warning}
            exp_annotations: {summary: "a p0: the NIC refused a write; see dcbctl check"}
      - {alertname: DcbxdWriteFailures, eval_time: 21m, exp_alerts: []}

  - name: ports that differ from the majority, but not one that is down or in another job
    interval: 1m
    input_series:
      - {series: 'dcbxd_link_up{job="j", instance="a", port="p0"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="b", port="p0"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="c", port="p0"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="down", port="p0"}', values: 0x20}
      - {series: 'dcbxd_link_up{job="k", instance="d", port="p0"}', values: 1x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="a", port="p0"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="b", port="p0"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="c", port="p0"}', values: 16x17 8x2}
      - {series: 'dcbxd_pfc_mask{job="j", instance="down", port="p0"}', values: 0x20}
      - {series: 'dcbxd_pfc_mask{job="k", instance="d", port="p0"}', values: 32x20}
      - {series: 'dcbxd_roce_dscp{job="j", instance="a", port="p0"}', values: 24x17 26x2}
      - {series: 'dcbxd_roce_dscp{job="j", instance="b", port="p0"}', values: 26x20}
      - {series: 'dcbxd_roce_dscp{job="j", instance="c", port="p0"}', values: 26x20}
    alert_rule_test:
      - {alertname: DcbxdDiffersFromFleet, eval_time: 14m, exp_alerts: []}
      - alertname: DcbxdDiffersFromFleet
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: j, instance: c, port: p0, setting: pfc_mask, severity: warning}
            exp_annotations: {summary: "c p0: pfc_mask is 16, unlike most ports"}
          - exp_labels: {job: j, instance: a, port: p0, setting: roce_dscp, severity: warning}
            exp_annotations: {summary: "a p0: roce_dscp is 24, unlike most ports"}
      - {alertname: DcbxdDiffersFromFleet, eval_time: 18m, exp_alerts: []}

  - name: storage ports neither differ from the rails nor hide an odd one among themselves
    interval: 1m
    input_series:
      - {series: 'dcbxd_link_up{job="j", instance="a", port="r0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="b", port="r0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="c", port="r0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="d", port="r0", role="compute"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="a", port="s0", role="storage"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="b", port="s0", role="storage"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="c", port="s0", role="storage"}', values: 1x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="a", port="r0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="b", port="r0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="c", port="r0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="d", port="r0", role="compute"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="a", port="s0", role="storage"}', values: 16x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="b", port="s0", role="storage"}', values: 16x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="c", port="s0", role="storage"}', values: 8x20}
    alert_rule_test:
      - alertname: DcbxdDiffersFromFleet
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: j, instance: c, port: s0, role: storage, setting: pfc_mask, severity: warning}
            exp_annotations: {summary: "c s0: pfc_mask is 8, unlike most ports"}

  - name: a fleet without a majority blames nobody
    interval: 1m
    input_series:
      - {series: 'dcbxd_link_up{job="j", instance="a", port="p0"}', values: 1x20}
      - {series: 'dcbxd_link_up{job="j", instance="b", port="p0"}', values: 1x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="a", port="p0"}', values: 8x20}
      - {series: 'dcbxd_pfc_mask{job="j", instance="b", port="p0"}', values: 16x20}
    alert_rule_test:
      - {alertname: DcbxdDiffersFromFleet, eval_time: 20m, exp_alerts: []}

  - name: a refused policy, until it is mended
    interval: 1m
    input_series:
      - {series: 'dcbxd_reload_failed{instance="a"}', values: 0 1x6 0x5}
    alert_rule_test:
      - {alertname: DcbxdReloadFailed, eval_time: 5m, exp_alerts: []}
      - alertname: DcbxdReloadFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a: the policy has a mistake; see dcbxd -t"}
      - {alertname: DcbxdReloadFailed, eval_time: 9m, exp_alerts: []}
