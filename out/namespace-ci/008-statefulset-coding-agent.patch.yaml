apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coding-agent
  namespace: ci
spec:
  template:
    spec:
      containers:
      - name: agent
        securityContext:
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        resources:
          limits:
            ephemeral-storage: 1Gi
        volumeMounts:
        - name: tmp
          mountPath: /tmp
      volumes:
      - name: tmp
        emptyDir:
          sizeLimit: 512Mi
      securityContext:
        seccompProfile:
          type: RuntimeDefault
