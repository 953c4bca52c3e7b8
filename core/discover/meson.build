core_sources += files(
  'declaration.c',
  'discover.c',
  'manager.c',
  'matcher.c',
  'relation.c',
  'role.c',
  'scope.c',
  'signatures.c',
  'skim.c',
  'weigh.c',
)
