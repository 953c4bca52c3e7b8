bin = get_option('bindir')
share = get_option('datadir')

install_symlink('kubectl-sandaudit', pointing_to: 'sandaudit', install_dir: bin)
install_data('completions/kubectl_complete-sandaudit', install_dir: bin, install_mode: 'rwxr-xr-x')
install_data('completions/sandaudit.bash', rename: 'sandaudit', install_dir: share / 'bash-completion/completions')
install_data('completions/_sandaudit', install_dir: share / 'zsh/site-functions')
install_data('completions/sandaudit.fish', install_dir: share / 'fish/vendor_completions.d')
install_data('../README.md', '../LICENSE', install_dir: share / 'doc/sandaudit')
install_subdir('../docs', install_dir: share / 'doc/sandaudit')

# The program writes its own page, so a cross build goes without.
if meson.can_run_host_binaries()
  man1 = get_option('mandir') / 'man1'
  custom_target(output: 'sandaudit.1', command: [program, '__manual'], capture: true, install: true, install_dir: man1)
  foreach name : ['kubectl-sandaudit.1', 'kubectl_complete-sandaudit.1']
    install_symlink(name, pointing_to: 'sandaudit.1', install_dir: man1)
  endforeach
endif
