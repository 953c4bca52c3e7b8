core_sources += files('additions.c', 'audit.c', 'evidence.c', 'inventory.c', 'judge.c', 'remarks.c', 'rows.c', 'score.c', 'signal.c', 'threat.c', 'waivers.c')
