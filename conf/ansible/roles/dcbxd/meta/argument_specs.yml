---
argument_specs:
  main:
    short_description: Install dcbxd, show what a policy would do, load it, and check the host
    description:
      - A policy with a mistake is refused before the host's own policy is touched.
      - The role fails on a host that is not fit for a job afterwards, with the text of C(dcbctl check).
    options:
      dcbxd_policy:
        description: The text of the main policy file, as dcbxd.conf(5) describes it. The host's drop-ins still count.
        type: str
        required: true
      dcbxd_install:
        description: Whether to install the package.
        type: bool
        default: true
      dcbxd_package:
        description: The package's name in the host's repositories, with a version if you want one.
        type: str
        default: dcbxd
      dcbxd_package_state:
        description: Whether any version from the repositories will do, or only the latest.
        type: str
        choices: [present, latest]
        default: present
      dcbxd_package_file:
        description: A .deb or .rpm file on the controller, which is copied and installed in place of I(dcbxd_package).
        type: str
        default: ""
      dcbxd_package_unsigned:
        description: Whether dnf may install an .rpm file that has no trusted signature.
        type: bool
        default: false
      dcbxd_manage_service:
        description:
          - Whether to enable, start and restart dcbxd.service.
          - Otherwise the daemon must be running, and the role fails after it has loaded a policy that needs a restart.
        type: bool
        default: true
      dcbxd_allow_held:
        description:
          - Whether to load a policy and go on although dcbxd holds some of its writes back, as for a running job.
          - The role never releases such a write.
        type: bool
        default: false
      dcbxd_timeout:
        description: The seconds for which to wait until the ports are settled and ready.
        type: int
        default: 90
      dcbxd_fail_on:
        description: The lowest level of finding that makes a host red.
        type: str
        choices: [error, warning]
        default: error
      dcbxd_ports:
        description: The ports to wait for and to check, as names, globs or roles such as C(@compute). An empty list means all.
        type: list
        elements: str
        default: []
      dcbxd_policy_path:
        description: The main policy file that the daemon reads.
        type: str
        default: /etc/dcbxd.conf
      dcbxd_socket:
        description: The daemon's control socket.
        type: str
        default: /run/dcbxd/dcbxd.sock
      dcbxd_dcbctl:
        description: The path of dcbctl on the host.
        type: str
        default: /usr/sbin/dcbctl
