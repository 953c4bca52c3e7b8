spec:
  template:
    spec:
      hostUsers: null
