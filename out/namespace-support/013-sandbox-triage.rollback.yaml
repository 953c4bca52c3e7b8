- op: test
  path: /spec/podTemplate/spec/volumes
  value:
  - name: tmp
    emptyDir:
      sizeLimit: 512Mi
- op: remove
  path: /spec/podTemplate/spec/volumes
- op: test
  path: /spec/podTemplate/spec/enableServiceLinks
  value: false
- op: remove
  path: /spec/podTemplate/spec/enableServiceLinks
- op: test
  path: /spec/podTemplate/spec/activeDeadlineSeconds
  value: 3600
- op: remove
  path: /spec/podTemplate/spec/activeDeadlineSeconds
- op: test
  path: /spec/podTemplate/spec/containers/0/name
  value: agent
- op: test
  path: /spec/podTemplate/spec/containers/0/volumeMounts
  value:
  - name: tmp
    mountPath: /tmp
- op: remove
  path: /spec/podTemplate/spec/containers/0/volumeMounts
- op: test
  path: /spec/podTemplate/spec/containers/0/securityContext/readOnlyRootFilesystem
  value: true
- op: remove
  path: /spec/podTemplate/spec/containers/0/securityContext/readOnlyRootFilesystem
- op: test
  path: /spec/podTemplate/spec/containers/0/resources/limits/ephemeral-storage
  value: 1Gi
- op: remove
  path: /spec/podTemplate/spec/containers/0/resources/limits/ephemeral-storage
