spec:
  template:
    spec:
      securityContext: null
      containers:
      - name: agent
        securityContext:
          capabilities: null
          readOnlyRootFilesystem: null
        resources:
          limits:
            ephemeral-storage: null
        volumeMounts:
        - mountPath: /tmp
          $patch: delete
      volumes:
      - name: tmp
        $patch: delete
