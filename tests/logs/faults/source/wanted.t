RUN: plain wanted &> %t.txt ; FileCheck %s --input-file %t.txt
CHECK: first
CHECK: third
