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
  value: python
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
- op: test
  path: /spec/podTemplate/spec/containers/0/volumeMounts/1/mountPath
  value: /tmp
- op: remove
  path: /spec/podTemplate/spec/containers/0/volumeMounts/1
- op: test
  path: /spec/podTemplate/spec/volumes/1/name
  value: tmp
- op: remove
  path: /spec/podTemplate/spec/volumes/1
- op: test
  path: /spec/podTemplate/spec/volumes/0/name
  value: work
- op: test
  path: /spec/podTemplate/spec/volumes/0/emptyDir/sizeLimit
  value: 1Gi
- op: remove
  path: /spec/podTemplate/spec/volumes/0/emptyDir/sizeLimit
