core_sources += files(
  'diff.c',
  'explain.c',
  'heading.c',
  'json.c',
  'object.c',
  'patch.c',
  'prose.c',
  'rbac.c',
  'table.c',
  'tree.c',
  'unified.c',
)
