core_sources += files('discover.c', 'manager.c', 'role.c', 'scope.c')
