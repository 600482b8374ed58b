# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Container Device Interface: /etc/cdi/uuid7.yaml lets Podman, containerd and
# CRI-O take "uuid7.local/device=all", or one device by its name.
#
# The devices' minor numbers change from boot to boot, so this file gives none.
# The runtime looks them up on the host when it starts the container.
cdiVersion: "0.3.0"
kind: uuid7.local/device
devices:
  - name: uuid7
    containerEdits:
      deviceNodes:
        - { path: /dev/uuid7, permissions: r }
  - name: ulid
    containerEdits:
      deviceNodes:
        - { path: /dev/ulid, permissions: r }
  - name: snowflake
    containerEdits:
      deviceNodes:
        - { path: /dev/snowflake, permissions: r }
  - name: all
    containerEdits:
      deviceNodes:
        - { path: /dev/uuid7, permissions: r }
        - { path: /dev/ulid, permissions: r }
        - { path: /dev/snowflake, permissions: r }
