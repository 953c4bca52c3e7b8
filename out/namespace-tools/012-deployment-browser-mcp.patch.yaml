apiVersion: apps/v1
kind: Deployment
metadata:
  name: browser-mcp
  namespace: tools
spec:
  template:
    spec:
      containers:
      - name: browser
        securityContext:
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        resources:
          limits:
            cpu: "1"
            memory: 1Gi
            ephemeral-storage: 1Gi
      volumes:
      - name: tmp
        emptyDir:
          sizeLimit: 512Mi
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      hostUsers: false
      automountServiceAccountToken: false
