apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deploy-sql-runner-ingress
  namespace: analytics
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  podSelector:
    matchLabels:
      app: sql-runner
  policyTypes:
  - Ingress
