core_sources += files('example.c', 'leak.c', 'overlay.c', 'patch.c', 'plan.c', 'proof.c', 'revision.c', 'values.c', 'work.c')
