#!/bin/sh
echo "**********urinfo**********"
build/bin/urinfo --no-linear-ids
