---
- name: See whether the host has a policy file
  ansible.builtin.stat:
    path: "{{ dcbxd_policy_path }}"
  register: dcbxd_old

- name: Put the policy in place
  ansible.builtin.copy:
    content: "{{ dcbxd_policy }}"
    dest: "{{ dcbxd_policy_path }}"
    mode: "0644"
    backup: true
  register: dcbxd_file

- name: Say what a real run would do to the daemon
  ansible.builtin.debug:
    msg: dcbxd would be {{ 'restarted' if dcbxd_restarts else 'reloaded' }}.
  changed_when: true
  when: ansible_check_mode and dcbxd_loads

# Not a handler: that would run after the check, and not at all for a file that was right already.
- name: Put the policy in force
  when: not ansible_check_mode and dcbxd_loads
  block:
    - name: Reload the policy
      ansible.builtin.command:
        argv: "{{ dcbxd_ctl + ['reload'] }}"
      changed_when: true
      when: not dcbxd_restarts

    - name: Restart the service
      ansible.builtin.systemd:
        name: dcbxd.service
        state: restarted
      when: dcbxd_restarts

  # No dry run can tell that a start will fail, as it does for an account that the host lacks.
  rescue:
    - name: Put the old policy back
      ansible.builtin.copy:
        src: "{{ dcbxd_file.backup_file }}"
        dest: "{{ dcbxd_policy_path }}"
        remote_src: true
        mode: preserve
      when: dcbxd_file.backup_file is defined

    - name: Remove the policy from a host that had none
      ansible.builtin.file:
        path: "{{ dcbxd_policy_path }}"
        state: absent
      when: not dcbxd_old.stat.exists

    - name: Start the service with the old policy
      ansible.builtin.systemd:
        name: dcbxd.service
        state: restarted
      when: dcbxd_restarts and dcbxd_file is changed

    - name: Stop, since the daemon did not take the policy
      ansible.builtin.fail:
        msg: >-
          dcbxd did not take the policy, and {{ dcbxd_policy_path }} is as it was before.
          {{ ansible_failed_result.stderr | default(ansible_failed_result.msg, true) }}

- name: Stop if somebody else must restart the daemon
  ansible.builtin.fail:
    msg: "'{{ dcbxd_plan.restart }}' takes effect only at a restart. Restart dcbxd with the new policy in place, and run again."
  when: dcbxd_plan.restart is not none and not dcbxd_manage_service | bool
