// RUN: clang++ --version | FileCheck %s
// CHECK: clang version 20
