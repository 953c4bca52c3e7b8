apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deploy-code-runner-ingress
  namespace: research
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  podSelector:
    matchLabels:
      app: code-runner
  policyTypes:
  - Ingress
  ingress:
  - ports:
    - protocol: TCP
      port: 8080
