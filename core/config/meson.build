core_sources += files('config.c', 'review.c', 'settings.c', 'target.c')
