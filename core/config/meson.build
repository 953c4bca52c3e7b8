core_sources += files('config.c', 'review.c', 'settings.c', 'signature.c', 'target.c')
