spec:
  template:
    spec:
      runtimeClassName: null
      volumes:
      - name: tmp
        $patch: delete
      securityContext: null
      enableServiceLinks: null
      containers:
      - name: runner
        securityContext: null
        volumeMounts:
        - mountPath: /tmp
          $patch: delete
        resources:
          limits: null
