apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sts-coding-agent-ingress
  namespace: ci
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  podSelector:
    matchLabels:
      app: coding-agent
  policyTypes:
  - Ingress
