executable('follow', 'follow.c', dependencies: core_internals)
executable('ask-rbac', 'ask_rbac.c', dependencies: core_internals)
