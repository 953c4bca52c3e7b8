core_sources += files()
core_sources += files('rbac.c')
