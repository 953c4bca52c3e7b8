- op: test
  path: /spec/podTemplate/spec/containers/0/name
  value: python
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
- op: add
  path: /spec/podTemplate/spec/containers/0/volumeMounts/1
  value:
    name: tmp
    mountPath: /tmp
- op: test
  path: /spec/podTemplate/spec/volumes/0/name
  value: work
- op: test
  path: /spec/podTemplate/spec/volumes/0/emptyDir/sizeLimit
  value: null
- op: add
  path: /spec/podTemplate/spec/volumes/0/emptyDir/sizeLimit
  value: 1Gi
- op: add
  path: /spec/podTemplate/spec/volumes/1
  value:
    name: tmp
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
