RUN: plain function 2>&1 | FileCheck %s
CHECK: done
