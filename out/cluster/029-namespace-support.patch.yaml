apiVersion: v1
kind: Namespace
metadata:
  name: support
  labels:
    pod-security.kubernetes.io/enforce: restricted
