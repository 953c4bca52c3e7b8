apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: po-notebook-ingress
  namespace: default
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  podSelector:
    matchLabels:
      sandaudit/workload: po-notebook
  policyTypes:
  - Ingress
