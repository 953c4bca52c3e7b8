core_sources += files('admission.c', 'fixes.c')
