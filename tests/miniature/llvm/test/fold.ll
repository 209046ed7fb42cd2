; RUN: opt %s \
; RUN:   | FileCheck %s
; CHECK: folded to 42
