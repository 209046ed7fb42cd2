#!/bin/sh
echo "emitted 41"
