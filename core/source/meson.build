subdir('syntax')
subdir('files')
subdir('live')
