apiVersion: v1
kind: Namespace
metadata:
  name: analytics
  labels:
    pod-security.kubernetes.io/enforce: restricted
