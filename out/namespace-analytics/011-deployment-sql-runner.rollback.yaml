spec:
  template:
    spec:
      securityContext: null
      enableServiceLinks: null
      containers:
      - name: runner
        securityContext: null
        resources: null
        volumeMounts:
        - mountPath: /tmp
          $patch: delete
      volumes:
      - name: tmp
        $patch: delete
