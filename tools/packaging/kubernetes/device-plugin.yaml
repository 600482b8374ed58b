# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Offers each host's /dev/uuid7 to pods as the resource uuid7.local/uuid7,
# through squat/generic-device-plugin. The module must be loaded on the host.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: uuid7-device-plugin
  namespace: kube-system
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: uuid7-device-plugin }
  template:
    metadata:
      labels: { app.kubernetes.io/name: uuid7-device-plugin }
    spec:
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      tolerations:
        - operator: Exists
      containers:
        - name: plugin
          # It runs privileged, so pin it to a digest that you have reviewed.
          image: squat/generic-device-plugin
          args:
            - --domain
            - uuid7.local
            # The count is how many containers of a host can have the device.
            - --device
            - '{"name":"uuid7","groups":[{"count":110,"paths":[{"path":"/dev/uuid7","permissions":"r"}]}]}'
          securityContext: { privileged: true }
          volumeMounts:
            - { name: sockets, mountPath: /var/lib/kubelet/device-plugins }
            - { name: devices, mountPath: /dev }
      volumes:
        - name: sockets
          hostPath: { path: /var/lib/kubelet/device-plugins }
        - name: devices
          hostPath: { path: /dev }
