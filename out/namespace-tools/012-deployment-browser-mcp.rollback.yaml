spec:
  template:
    spec:
      volumes:
      - name: tmp
        $patch: delete
      securityContext: null
      hostUsers: null
      automountServiceAccountToken: null
      containers:
      - name: browser
        volumeMounts:
        - mountPath: /tmp
          $patch: delete
        resources: null
        securityContext:
          readOnlyRootFilesystem: null
          capabilities:
            drop: null
