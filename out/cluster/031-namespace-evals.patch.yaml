apiVersion: v1
kind: Namespace
metadata:
  name: evals
  labels:
    pod-security.kubernetes.io/enforce: restricted
