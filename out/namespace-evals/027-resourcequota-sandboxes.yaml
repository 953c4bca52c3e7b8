apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandboxes
  namespace: evals
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  hard:
    pods: "50"
    limits.cpu: "100"
    limits.memory: 200Gi
