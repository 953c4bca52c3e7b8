apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-eval
  namespace: evals
spec:
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          securityContext:
            seccompProfile:
              type: RuntimeDefault
          containers:
          - name: harness
            securityContext:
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
          enableServiceLinks: false
      activeDeadlineSeconds: 3600
      backoffLimit: 0
