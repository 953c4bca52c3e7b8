default_theme = custom_target(
  input: '../themes/default.yaml',
  output: 'default_theme.c',
  command: [find_program('embed-text'), 'widgets/theme.h', 'theme_default', '@INPUT@'],
  capture: true,
)

tui_headers = include_directories('.')
# Without its compiler flags, which ask for an older _XOPEN_SOURCE than the project's.
curses = dependency('ncursesw').partial_dependency(link_args: true)
tui_libraries = [core, curses, dependency('yaml-0.1')]
tui_sources = [default_theme] + files(
  'commands/explain.c',
  'commands/fix.c',
  'commands/rbac.c',
  'commands/scan.c',
  'console.c',
  'main.c',
  'options.c',
  'screen/actions.c',
  'screen/bindings.c',
  'screen/export.c',
  'screen/frame.c',
  'screen/header.c',
  'screen/jobs.c',
  'screen/loader.c',
  'screen/screen.c',
  'screen/snapshot.c',
  'screen/terminal.c',
  'views/checks.c',
  'views/coverage.c',
  'views/finding.c',
  'views/findings.c',
  'views/fix.c',
  'views/help.c',
  'views/namespaces.c',
  'views/pods.c',
  'views/policies.c',
  'views/syntax.c',
  'views/verdict.c',
  'views/view.c',
  'views/workloads.c',
  'views/yaml.c',
  'widgets/input.c',
  'widgets/line.c',
  'widgets/page.c',
  'widgets/table.c',
  'widgets/theme.c',
)
