# Built only by ./dev bench.
executable('yaml-events', 'yaml_events.c', dependencies: dependency('yaml-0.1'), build_by_default: false)
executable('reaudit', 'reaudit.c', dependencies: core, build_by_default: false)
