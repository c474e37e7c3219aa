---
- name: Wait until the ports are settled
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['wait', '--timeout', dcbxd_timeout | string] + dcbxd_ports }}"
  register: dcbxd_wait
  check_mode: false
  changed_when: false
  failed_when: false

- name: Check the host
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['check'] + (['--fail-on', 'error'] if dcbxd_fail_on == 'error' else []) + dcbxd_ports }}"
  register: dcbxd_check
  check_mode: false
  changed_when: false
  failed_when: false

# Going back would interrupt the links once more, and wipe out what is to be looked at.
- name: Stop at a red host
  ansible.builtin.fail:
    msg: >-
      {{ ['The host is red.' if dcbxd_check.rc != 0 else 'The host did not settle in time.']
         + dcbxd_check.stdout_lines + dcbxd_check.stderr_lines
         + (dcbxd_wait.stderr_lines if dcbxd_check.rc == 0 else [])
         + (['Its old policy is in ' ~ dcbxd_file.backup_file] if dcbxd_file.backup_file is defined else []) }}
  when: dcbxd_check.rc != 0 or dcbxd_wait.rc != 0

- name: Ask what is left to do
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['--json'] + dcbxd_dry_run }}"
  register: dcbxd_after
  check_mode: false
  changed_when: false

- name: Ask which policy runs now
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['--json', 'show'] }}"
  register: dcbxd_now
  check_mode: false
  changed_when: false

- name: Judge what is left
  vars:
    dcbxd_left: "{{ dcbxd_after.stdout | from_json }}"
    dcbxd_held: "{{ dcbxd_left.ports | map(attribute='writes') | flatten | selectattr('held') | map(attribute='write') | list }}"
  block:
    - name: Stop if the daemon runs another policy
      ansible.builtin.fail:
        msg: dcbxd still runs another policy. Is {{ dcbxd_policy_path }} the file that it reads?
      when: dcbxd_left.policy_hash != (dcbxd_now.stdout | from_json).host.policy_hash

    # A job may have started since the dry run.
    - name: Stop if a write is held
      ansible.builtin.fail:
        msg: "{{ ['The policy is loaded, but dcbxd holds these writes back:'] + dcbxd_held + dcbxd_check.stdout_lines }}"
      when: dcbxd_held | length > 0 and not dcbxd_allow_held | bool

- name: Show the verdict
  ansible.builtin.debug:
    msg: "{{ dcbxd_check.stdout_lines }}"
