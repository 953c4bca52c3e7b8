executable('follow', 'follow.c', dependencies: core_internals)
