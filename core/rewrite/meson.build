core_sources += files(
  'align.c',
  'amend.c',
  'block.c',
  'editor.c',
  'encoding.c',
  'flow.c',
  'layout.c',
  'lines.c',
  'manifest.c',
  'splice.c',
  'style.c',
)
