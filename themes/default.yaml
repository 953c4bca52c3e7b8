# Each role takes any of: bold, dim, reverse, underline, and one of the terminal's eight colours.
# The background stays the terminal's own. Without colour only the attributes remain.
text: plain
muted: dim
strong: bold
brand: bold cyan
heading: bold
rule: dim
key: bold cyan
selected: reverse
name: cyan
pass: green
unknown: magenta
fail: bold red
warning: bold yellow
critical: bold red
high: red
medium: yellow
low: plain
grade-good: bold green
grade-fair: bold yellow
grade-poor: bold red
added: green
removed: red
comment: dim
highlight: reverse
