# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# A pod with no privileges that prints three IDs. It needs device-plugin.yaml.
apiVersion: v1
kind: Pod
metadata:
  name: uuid7-example
spec:
  restartPolicy: Never
  containers:
    - name: ids
      image: debian:12-slim
      command: [head, -n, "3", /dev/uuid7]
      resources:
        limits:
          uuid7.local/uuid7: 1
      securityContext:
        runAsUser: 65534
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
