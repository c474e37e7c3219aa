---
# meta/argument_specs.yml describes these.
dcbxd_install: true
dcbxd_package: dcbxd
dcbxd_package_state: present
dcbxd_package_file: ""
dcbxd_package_unsigned: false
dcbxd_manage_service: true
dcbxd_allow_held: false
dcbxd_timeout: 90
dcbxd_fail_on: error
dcbxd_ports: []
dcbxd_policy_path: /etc/dcbxd.conf
dcbxd_socket: /run/dcbxd/dcbxd.sock
dcbxd_dcbctl: /usr/sbin/dcbctl
