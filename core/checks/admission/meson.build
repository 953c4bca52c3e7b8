core_sources += files('admission.c')
