apiVersion: apps/v1
kind: Deployment
metadata:
  name: planner
  namespace: support
spec:
  template:
    spec:
      runtimeClassName: gvisor
