---
dcbxd_ctl: ["{{ dcbxd_dcbctl }}", --socket, "{{ dcbxd_socket }}"]
dcbxd_candidate: "{{ dcbxd_scratch.path }}/candidate.conf"
dcbxd_dry_run: [reload, --dry-run, -c, "{{ dcbxd_candidate }}"]

# A skipped task counts as unchanged, so these also hold where a step is turned off.
dcbxd_installed: "{{ dcbxd_by_name is changed or dcbxd_by_deb is changed or dcbxd_by_rpm is changed }}"
dcbxd_started: "{{ dcbxd_installed or dcbxd_service is changed }}"

dcbxd_plan: "{{ dcbxd_before.stdout | from_json if dcbxd_before.rc == 0 else {'restart': none, 'ports': []} }}"
dcbxd_stale: "{{ dcbxd_before.rc == 0 and (dcbxd_plan.changed or dcbxd_plan.policy_hash != (dcbxd_running.stdout | from_json).host.policy_hash) }}"
dcbxd_outdated: "{{ (dcbxd_program.stat.lnk_target | default('')).endswith(' (deleted)') }}"
dcbxd_restarts: "{{ dcbxd_manage_service | bool and (dcbxd_plan.restart is not none or dcbxd_outdated) }}"
dcbxd_loads: "{{ dcbxd_file is changed or dcbxd_stale or dcbxd_restarts }}"
