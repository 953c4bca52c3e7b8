apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: po-notebook-egress
  namespace: default
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  podSelector:
    matchLabels:
      sandaudit/workload: po-notebook
  policyTypes:
  - Egress
  egress:
  - to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: kube-system
      podSelector:
        matchLabels:
          k8s-app: kube-dns
    ports:
    - protocol: UDP
      port: 53
    - protocol: TCP
      port: 53
