---
- name: Refuse arguments that cannot be meant
  ansible.builtin.assert:
    that:
      # A variable that came out empty would take every port out of the policy.
      - dcbxd_policy is string and dcbxd_policy | trim | length > 0
      - dcbxd_package_file is match('$|.*[.](deb|rpm)$')
    fail_msg: dcbxd_policy must be the text of a policy, and any dcbxd_package_file must end in .deb or .rpm.
    quiet: true

# The dry run needs its file in check mode too. Nothing in this folder outlives the run, so it is no change.
- name: Make a temporary folder
  ansible.builtin.tempfile:
    state: directory
    prefix: dcbxd-role.
  register: dcbxd_scratch
  check_mode: false
  changed_when: false

- name: Bring the host to the policy
  block:
    - name: Install and start
      ansible.builtin.import_tasks: install.yml
    - name: Do the dry run
      ansible.builtin.import_tasks: dry_run.yml
    - name: Load
      ansible.builtin.import_tasks: load.yml
    # In check mode, a host that would change can only show the health of what it has now.
    - name: Check
      ansible.builtin.import_tasks: check.yml
      when: not (ansible_check_mode and (dcbxd_started or dcbxd_loads))
  always:
    - name: Remove the temporary folder
      ansible.builtin.file:
        path: "{{ dcbxd_scratch.path }}"
        state: absent
      check_mode: false
      changed_when: false
