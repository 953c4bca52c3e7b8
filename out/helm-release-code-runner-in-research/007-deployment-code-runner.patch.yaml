apiVersion: apps/v1
kind: Deployment
metadata:
  name: code-runner
  namespace: research
spec:
  template:
    spec:
      containers:
      - name: runner
        resources:
          limits:
            cpu: "1"
            memory: 1Gi
            ephemeral-storage: 1Gi
        securityContext:
          runAsUser: 1000
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - name: tmp
          mountPath: /tmp
      runtimeClassName: gvisor
      volumes:
      - name: tmp
        emptyDir:
          sizeLimit: 512Mi
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
