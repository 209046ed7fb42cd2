#!/bin/sh
# Stands for a tool that starts another, which no RUN line then names.
if [ "$1" = -codegen ]; then
    exec "$(dirname "$0")/llc"
fi
echo "folded to 41"
