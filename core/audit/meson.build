core_sources += files('additions.c', 'audit.c', 'evidence.c', 'inventory.c', 'judge.c', 'remarks.c', 'rows.c', 'score.c', 'signal.c', 'threat.c', 'waivers.c')
core_sources += files('agenda.c', 'causes.c', 'rule_words.c')
