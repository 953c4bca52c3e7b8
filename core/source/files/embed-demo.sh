#!/bin/sh
# Prints the C file that defines what demo.h declares.
# usage: embed-demo.sh FILE
set -eu
bytes=$(od -A n -v -t u1 "$1")
echo '#include "source/files/demo.h"'
echo 'const unsigned char demo_text[] = {'
echo "$bytes" | sed 's/[0-9][0-9]*/&,/g'
echo '};'
echo 'const size_t demo_length = sizeof demo_text;'
