---
- name: Install the package from a repository
  ansible.builtin.package:
    name: "{{ dcbxd_package }}"
    state: "{{ dcbxd_package_state }}"
  register: dcbxd_by_name
  when: dcbxd_install | bool and not dcbxd_package_file

- name: Copy the package's file
  ansible.builtin.copy:
    src: "{{ dcbxd_package_file }}"
    dest: "{{ dcbxd_scratch.path }}/{{ dcbxd_package_file | basename }}"
    mode: "0600"
  check_mode: false
  changed_when: false
  diff: false
  when: dcbxd_install | bool and dcbxd_package_file | length > 0

- name: Install the .deb file
  ansible.builtin.apt:
    deb: "{{ dcbxd_scratch.path }}/{{ dcbxd_package_file | basename }}"
  register: dcbxd_by_deb
  when: dcbxd_install | bool and dcbxd_package_file.endswith('.deb')

- name: Install the .rpm file
  ansible.builtin.dnf:
    name: "{{ dcbxd_scratch.path }}/{{ dcbxd_package_file | basename }}"
    state: present
    disable_gpg_check: "{{ dcbxd_package_unsigned }}"
  register: dcbxd_by_rpm
  when: dcbxd_install | bool and dcbxd_package_file.endswith('.rpm')

# In check mode the unit may be missing, since its package has not really been installed.
- name: Enable and start the service
  ansible.builtin.systemd:
    name: dcbxd.service
    enabled: true
    state: started
  register: dcbxd_service
  when: dcbxd_manage_service | bool and not (ansible_check_mode and dcbxd_installed)

# An upgrade restarts the daemon, unless the old policy has a mistake or the host forbids it.
- name: See whether an upgrade has replaced the program that runs
  ansible.builtin.stat:
    path: /proc/{{ dcbxd_service.status.MainPID }}/exe
  register: dcbxd_program
  when: dcbxd_service is not skipped

# A switch may speak only every 30 s. The old policy's verdict does not matter here.
- name: Let a new daemon hear its switches before the dry run
  ansible.builtin.command:
    argv: "{{ dcbxd_ctl + ['wait', '--timeout', '35'] }}"
  register: dcbxd_heard
  changed_when: false
  failed_when: dcbxd_heard.rc not in [0, 1]
  when: dcbxd_started and not ansible_check_mode
