core_sources += files(
  'cluster.c',
  'coverage.c',
  'document.c',
  'edit.c',
  'field.c',
  'kind.c',
  'object.c',
  'object_create.c',
  'selector.c',
  'selector_text.c',
  'token_volume.c',
)
