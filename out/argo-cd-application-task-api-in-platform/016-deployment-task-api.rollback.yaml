spec:
  template:
    spec:
      volumes:
      - name: tmp
        $patch: delete
      containers:
      - name: api
        volumeMounts:
        - mountPath: /tmp
          $patch: delete
        securityContext:
          readOnlyRootFilesystem: null
