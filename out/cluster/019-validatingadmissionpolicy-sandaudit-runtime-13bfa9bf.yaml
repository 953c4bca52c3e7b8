apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sandaudit-runtime-13bfa9bf
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods
  validations:
  - expression: "has(object.spec.runtimeClassName) && object.spec.runtimeClassName in [\"gvisor\"]"
    message: "pods here must run under a sandbox runtime"
