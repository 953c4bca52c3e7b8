apiVersion: v1
kind: Pod
metadata:
  name: notebook
  namespace: default
  labels:
    sandaudit/workload: po-notebook
spec:
  runtimeClassName: gvisor
  restartPolicy: Never
  containers:
  - name: kernel
    resources:
      limits:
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
  volumes:
  - name: tmp
    emptyDir:
      sizeLimit: 512Mi
  securityContext:
    seccompProfile:
      type: RuntimeDefault
  enableServiceLinks: false
  activeDeadlineSeconds: 3600
