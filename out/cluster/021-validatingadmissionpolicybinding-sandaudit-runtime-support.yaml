apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sandaudit-runtime.support
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  policyName: sandaudit-runtime-13bfa9bf
  validationActions:
  - Deny
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: support
