core_sources += files('source.c')
subdir('syntax')
subdir('files')
subdir('live')
