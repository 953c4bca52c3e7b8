core_sources += files(
  'chain.c',
  'delegation.c',
  'grants.c',
  'namespace.c',
  'spawner.c',
)
