---
- name: Copy the candidate policy
  ansible.builtin.copy:
    content: "{{ dcbxd_policy }}"
    dest: "{{ dcbxd_candidate }}"
    mode: "0600"
  check_mode: false
  changed_when: false
  diff: false

- name: Ask what the candidate would do
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['--json'] + dcbxd_dry_run }}"
  register: dcbxd_before
  check_mode: false
  changed_when: false
  failed_when: false

# In check mode, a host that has yet to get its package or its daemon has nobody to ask.
- name: Stop if the candidate is refused
  ansible.builtin.fail:
    msg: "{{ dcbxd_policy_path }} was left as it is. {{ dcbxd_before.stderr or dcbxd_before.msg }}"
  when:
    - dcbxd_before.rc != 0
    - not (ansible_check_mode and dcbxd_started and dcbxd_before.rc in [2, 3])

# The dry run's "changed" is only about the ports that exist now.
- name: Ask which policy runs
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['--json', 'show'] }}"
  register: dcbxd_running
  check_mode: false
  changed_when: false
  when: dcbxd_before.rc == 0

- name: Ask for the dry run in words
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + dcbxd_dry_run }}"
  register: dcbxd_words
  check_mode: false
  changed_when: false
  when: dcbxd_before.rc == 0

- name: Show the dry run
  ansible.builtin.debug:
    msg: >-
      {{ dcbxd_words.stdout_lines + dcbxd_words.stderr_lines if dcbxd_before.rc == 0
         else 'The policy was not judged, since dcbxd has yet to be installed, upgraded or started.' }}

# Once loaded, a held write is made when nobody watches, and the next hosts would get a policy
# that this one has not proved.
- name: Stop if a write would be held
  ansible.builtin.fail:
    msg: >-
      dcbxd would hold a write back, as the dry run shows, so {{ dcbxd_policy_path }} was left as it is.
      Run again once the ports are idle, or set dcbxd_allow_held.
  when:
    - not dcbxd_allow_held | bool
    - dcbxd_plan.ports | map(attribute='writes') | flatten | selectattr('held') | list | length > 0
