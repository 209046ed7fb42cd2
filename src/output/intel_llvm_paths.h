/* A pasted block of lit's may have lost its header, but the paths of intel/llvm's E2E suite still
 * show which test it was. */
#pragma once

/* Returns the test that a source file or a temporary file belongs to, or NULL. */
char *intel_llvm_test_of_path(const char *path);
