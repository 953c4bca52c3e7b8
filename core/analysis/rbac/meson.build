core_sources += files(
  'binding.c',
  'creators.c',
  'definition.c',
  'power.c',
  'rights.c',
  'role.c',
  'rule.c',
  'stock.c',
)
