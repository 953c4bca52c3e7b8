apiVersion: apps/v1
kind: Deployment
metadata:
  name: docs-mcp
  namespace: tools
spec:
  template:
    spec:
      hostUsers: false
