core_sources += files('overlay.c', 'patch.c', 'plan.c')
