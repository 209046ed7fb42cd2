/* This module reads the files of tests, from the user's clone or from the commit that was tested.
 */
#pragma once

#include "base/error.h"

typedef struct TestFiles TestFiles;

/* With a clone, the other two are not used. */
TestFiles *test_files_open(const char *clone, const char *repository, const char *commit,
                           GError **error);
void test_files_free(TestFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestFiles, test_files_free)

/* Sets *has. It can fail, because the commit's directories may have to be fetched. */
bool test_files_find(TestFiles *files, const char *path, bool *has, GError **error);
char *test_files_read(TestFiles *files, const char *path, GError **error);
