; RUN: opt -codegen %s | FileCheck %s
; CHECK: emitted 42
