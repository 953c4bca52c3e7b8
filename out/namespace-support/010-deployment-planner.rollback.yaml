spec:
  template:
    spec:
      runtimeClassName: null
