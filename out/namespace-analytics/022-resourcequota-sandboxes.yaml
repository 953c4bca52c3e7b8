apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandboxes
  namespace: analytics
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  hard:
    pods: "50"
    limits.cpu: "50"
    limits.memory: 50Gi
