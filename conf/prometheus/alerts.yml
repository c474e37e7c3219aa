# Alerts for dcbxd. DcbxdDown expects the scrape job to be named "dcbxd".
groups:
  - name: dcbxd
    rules:
      - alert: DcbxdDown
        expr: up{job="dcbxd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: dcbxd cannot be scraped"

      - alert: DcbxdReloadFailed
        expr: dcbxd_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the policy has a mistake; see dcbxd -t"

      # The two findings left out have faster alerts below.
      - alert: DcbxdErrorFinding
        expr: dcbxd_finding{severity="error", id!~"pause-storm|lossless-discards"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: {{ $labels.id }}; see dcbctl check"

      - alert: DcbxdEvidenceLacking
        expr: dcbxd_port_ready == 0 unless on (job, instance, port) dcbxd_finding{severity="error"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: the port is not ready; see dcbctl check --explain"

      - alert: DcbxdPauseStorm
        expr: dcbxd_finding{id="pause-storm"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: pause storm; see dcbctl counters"

      # The counter keeps a burst that came and went between two scrapes. The finding covers
      # drivers that do not count by priority.
      - alert: DcbxdLosslessDiscards
        expr: |
          sum without (priority) (increase(dcbxd_discards_total[5m]) and dcbxd_pfc_enabled == 1) > 0
          or max without (id, severity) (dcbxd_finding{id="lossless-discards"})
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: discards on a lossless priority; see dcbctl check"

      # A deliberate change costs a bounce or two.
      - alert: DcbxdLinkBounces
        expr: round(increase(dcbxd_nic_link_bounces_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: writes keep bouncing the link; see dcbctl history"

      # This warns of errors and flaps that are still too few for a finding.
      - alert: DcbxdLinkUnhealthy
        expr: |
          increase(dcbxd_crc_errors_total[15m]) > 0
          or increase(dcbxd_fec_uncorrectable_total[15m]) > 0
          or on (job, instance, port) round(increase(dcbxd_link_flaps_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: the link has errors or flaps; check the cable"

      - alert: DcbxdRetransmissions
        expr: rate(dcbxd_rdma_retransmissions_total[5m]) > 0 or rate(dcbxd_rdma_ack_timeouts_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: RoCE keeps sending packets again; see dcbctl probe"

      # A port that is never idle, as on a storage node, needs somebody to choose the moment.
      - alert: DcbxdChangePending
        expr: dcbxd_change_pending_seconds > 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: a change has waited for a day; see dcbctl check"

      - alert: DcbxdWriteFailures
        expr: increase(dcbxd_nic_write_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: the NIC refused a write; see dcbctl check"

  # A fleet is the ports of one job and role whose link is up. To compare within a cluster, add
  # its target label to each "(job, role, setting)".
  - name: dcbxd-fleet
    rules:
      - record: port:dcbxd_setting:link_up
        expr: dcbxd_pfc_mask and dcbxd_link_up == 1
        labels: {setting: pfc_mask}

      - record: port:dcbxd_setting:link_up
        expr: dcbxd_roce_dscp and dcbxd_link_up == 1
        labels: {setting: roce_dscp}

      - record: port:dcbxd_setting:link_up
        expr: dcbxd_link_speed_bytes and dcbxd_link_up == 1 and dcbxd_link_up{role!=""}
        labels: {setting: link_speed_bytes}

      # A value that more than half of the ports have is also their median.
      - record: job:dcbxd_setting:majority
        expr: |
          quantile by (job, role, setting) (0.5, port:dcbxd_setting:link_up)
          and
            max by (job, role, setting) (
              count_values by (job, role, setting) ("value", port:dcbxd_setting:link_up))
            > count by (job, role, setting) (port:dcbxd_setting:link_up) / 2

      - alert: DcbxdDiffersFromFleet
        expr: port:dcbxd_setting:link_up != on (job, role, setting) group_left job:dcbxd_setting:majority
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: {{ $labels.setting }} is {{ $value }}, unlike most ports"
