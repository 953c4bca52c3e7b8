core_sources += files(
  'cluster.c',
  'coverage.c',
  'document.c',
  'kind.c',
  'object.c',
  'object_create.c',
  'token_volume.c',
)
