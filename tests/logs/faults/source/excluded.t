RUN: plain noisy 2>&1 | FileCheck %s
CHECK-NOT: WARNING
