apiVersion: apps/v1
kind: Deployment
metadata:
  name: sql-runner
  namespace: analytics
spec:
  template:
    spec:
      containers:
      - name: runner
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        securityContext:
          runAsUser: 1000
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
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
      enableServiceLinks: false
