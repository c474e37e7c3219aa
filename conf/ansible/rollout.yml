---
- name: Roll a dcbxd policy out, a few hosts at a time
  hosts: "{{ dcbxd_hosts | default('all') }}"
  serial: "{{ dcbxd_serial | default([1, 4]) }}"
  become: true
  gather_facts: false
  roles:
    - dcbxd

  # any_errors_fatal and max_fail_percentage would also cut the batch's other hosts short, perhaps
  # with a policy in place that is not loaded or not checked. Ansible stops by itself if none is left.
  post_tasks:
    - name: Stop the rollout if a host of this batch has failed or cannot be reached
      ansible.builtin.meta: end_play
      when: ansible_play_hosts | length < ansible_play_hosts_all | length
