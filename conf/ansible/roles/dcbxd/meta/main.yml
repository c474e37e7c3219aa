---
galaxy_info:
  author: The dcbxd authors
  description: Install dcbxd, show what a policy would do, load it, and check the host.
  license: MIT
  min_ansible_version: "2.14"
  platforms:
    - name: Debian
      versions: [all]
dependencies: []
