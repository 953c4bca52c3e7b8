metadata:
  labels:
    pod-security.kubernetes.io/enforce: baseline
