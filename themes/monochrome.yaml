# Attributes alone.
brand: bold
key: bold
name: plain
pass: plain
unknown: underline
fail: bold
warning: bold
critical: bold underline
high: bold
medium: plain
low: dim
grade-good: plain
grade-fair: bold
grade-poor: bold
added: bold
removed: dim
marked: bold
