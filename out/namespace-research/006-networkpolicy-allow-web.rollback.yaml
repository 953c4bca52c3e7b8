spec:
  egress:
  - to:
    - ipBlock:
        cidr: "0.0.0.0/0"
