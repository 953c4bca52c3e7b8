apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sandaudit-token.support
  labels:
    sandaudit/bundle: "7f3e747c"
spec:
  policyName: sandaudit-token-d9562afe
  validationActions:
  - Deny
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: support
