core_sources += files(
  'binding.c',
  'definition.c',
  'power.c',
  'rights.c',
  'role.c',
  'rule.c',
  'stock.c',
)
