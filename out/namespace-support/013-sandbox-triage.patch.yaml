- op: test
  path: /spec/podTemplate/spec/containers/0/name
  value: agent
- op: test
  path: /spec/podTemplate/spec/containers/0/securityContext/readOnlyRootFilesystem
  value: null
- op: add
  path: /spec/podTemplate/spec/containers/0/securityContext/readOnlyRootFilesystem
  value: true
- op: test
  path: /spec/podTemplate/spec/containers/0/resources/limits/ephemeral-storage
  value: null
- op: add
  path: /spec/podTemplate/spec/containers/0/resources/limits/ephemeral-storage
  value: 1Gi
- op: test
  path: /spec/podTemplate/spec/containers/0/volumeMounts
  value: null
- op: add
  path: /spec/podTemplate/spec/containers/0/volumeMounts
  value:
  - name: tmp
    mountPath: /tmp
- op: test
  path: /spec/podTemplate/spec/volumes
  value: null
- op: add
  path: /spec/podTemplate/spec/volumes
  value:
  - name: tmp
    emptyDir:
      sizeLimit: 512Mi
- op: test
  path: /spec/podTemplate/spec/enableServiceLinks
  value: null
- op: add
  path: /spec/podTemplate/spec/enableServiceLinks
  value: false
- op: test
  path: /spec/podTemplate/spec/activeDeadlineSeconds
  value: null
- op: add
  path: /spec/podTemplate/spec/activeDeadlineSeconds
  value: 3600
