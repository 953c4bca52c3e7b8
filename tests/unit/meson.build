cmocka = dependency('cmocka')

# One program for each NAME_test.c. They are found by name so that none can be forgotten.
found = run_command('sh', '-c', 'cd "$0" && ls *_test.c', meson.current_source_dir(), check: true)
foreach file : found.stdout().split()
  name = file.replace('_test.c', '')
  program = executable(name + '_test', file, dependencies: [core_internals, cmocka])
  test(name, program, workdir: meson.project_source_root(), timeout: 120)
endforeach
