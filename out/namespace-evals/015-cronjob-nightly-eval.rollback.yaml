spec:
  jobTemplate:
    spec:
      activeDeadlineSeconds: null
      backoffLimit: null
      template:
        spec:
          volumes:
          - name: tmp
            $patch: delete
          enableServiceLinks: null
          restartPolicy: OnFailure
          securityContext:
            seccompProfile: null
          containers:
          - name: harness
            volumeMounts:
            - mountPath: /tmp
              $patch: delete
            securityContext:
              readOnlyRootFilesystem: null
            resources:
              limits:
                ephemeral-storage: null
