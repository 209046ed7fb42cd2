/* The parts of an overlay that need no build: the graph, the table, and the copy of a toolchain. */
#include "check.h"

#include "base/files.h"
#include "base/yaml.h"
#include "toolchain/dependents.h"
#include "toolchain/loaded.h"
#include "toolchain/narrow.h"
#include "toolchain/overlay_parts.h"

#include <unistd.h>

static const char ninja_file[] =
    "# The statements are shaped as CMake writes them.\n"
    "build driver.o: CXX /src/clang/driver.cpp\n"
    "  FLAGS = -DNOTE=\"build x: y\"\n"
    "build bin/clang: LINK driver.o\n"
    "build lib/libsycl-jit.so: LINK driver.o\n"
    "build lib/asan.bc | ${cmake_ninja_workdir}lib/asan.bc: CUSTOM /src/ur/shared$ 1.hpp bin/clang\n"
    "build tools/libsycldevice: phony lib/asan.bc\n"
    "build cmake_object_order_depends_target_sycl-jit: phony || bin/clang\n"
    "build cmake_object_order_depends_target_sycl: phony || "
    "cmake_object_order_depends_target_sycl-jit my$ headers\n"
    "build my$ headers: CUSTOM\n"
    "build queue.o: CXX /src/sycl/queue.cpp || cmake_object_order_depends_target_sycl\n"
    "build lib/libsycl.so: LINK queue.o || lib/libsycl-jit.so tools/libsycldevice\n"
    "build UnitTests: LINK queue.o | lib/libsycl-jit.so || lib/libsycl-jit.so\n"
    "build bin/opt: LINK\n"
    "build lib/libcore.a: ARCHIVE queue.o\n"
    "build bin/static-tool: LINK | lib/libcore.a\n"
    "build clang: phony bin/clang\n"
    "build opt: phony bin/opt\n"
    "build libsycl.so: phony lib/libsycl.so\n"
    "build libsycldevice: phony tools/libsycldevice\n"
    "build sycl: phony lib/libsycl.so\n"
    "build sycl-jit: phony lib/libsycl-jit.so\n"
    "build sycl-toolchain: phony sycl clang";

static void assert_words(GStrv owned, const char *expected)
{
    g_auto(GStrv) words = owned;
    g_autofree char *joined = strv_join(",", words);
    assert_text(joined, expected);
}

TEST(cutting_waits_keeps_what_is_linked_or_read)
{
    g_autoptr(Graph) whole = graph_parse(g_strdup(ninja_file));
    g_autoptr(Graph) cut = graph_without_waits(whole, WORDS("sycl-jit", "libsycldevice", "absent"));
    assert_int_equal(graph_count_steps(whole, WORDS("sycl")), 7);
    assert_true(graph_builds(whole, WORDS("sycl"), "clang"));
    assert_words(graph_outputs(cut, WORDS("sycl")), "my headers,queue.o,lib/libsycl.so");
    assert_false(graph_builds(cut, WORDS("sycl"), "clang"));
    assert_true(graph_builds(cut, WORDS("UnitTests"), "sycl-jit"));
    assert_true(text_has(graph_text(cut), "  FLAGS = -DNOTE=\"build x: y\"\n"));
    assert_words(graph_targets(whole, WORDS("absent", "libsycl*", "sycl")), "libsycldevice,sycl");
}

static Profile *shipped_profile(void)
{
    Profile *profile = yaml_load(&profile_schema, "configs/profiles/intel-llvm.yaml", NULL);
    assert_non_null(profile);
    return profile;
}

TEST(run_lines_name_only_tools_of_the_suite)
{
    g_autoptr(Profile) profile = shipped_profile();
    g_autoptr(Graph) graph = graph_parse(g_strdup(ninja_file));
    g_auto(GStrv) words =
        tools_run_words("// sycl-jit\n// RUN: %clang_cc1 %s -o - |opt -fsycl\r\n");
    assert_words(tools_for_words(graph, WORDS("clang", "opt", "sycl"), profile->run_words, words),
                 "clang,opt");
    assert_words(tools_for_words(graph, WORDS("sycl-toolchain"), profile->run_words, words),
                 "clang,sycl-toolchain");
}

TEST(each_path_asks_for_its_parts_or_the_whole)
{
    static const struct {
        const char *path, *test, *parts; /* NULL parts mean a whole build. */
    } cases[] = {
        {"sycl/source/detail/queue_impl.cpp", "Basic/a.cpp", "runtime"},
        {"sycl/include/sycl/queue.hpp", "Basic/a.cpp", "runtime,headers"},
        {"sycl/include/sycl/queue.hpp", "KernelCompiler/sycl.cpp", NULL},
        {"unified-runtime/source/adapters/level_zero/event.cpp", "a.cpp", "Unified Runtime"},
        {"unified-runtime/include/ur_api.h", "a.cpp", "runtime,headers,Unified Runtime"},
        {"unified-runtime/source/loader/layers/sanitizer/asan/asan_libdevice.hpp", "a.cpp", NULL},
        {"xptifw/src/xpti_trace_framework.cpp", "a.cpp", "XPTI"},
        {"sycl/doc/GetStartedGuide.md", "a.cpp", ""},
        {"notes.txt", "a.cpp", ""},
        {"CMakeLists.txt", "a.cpp", NULL},
        {"sycl/test-e2e/Basic/a.cpp", "a.cpp", ""},
        {"clang/lib/Sema/SemaSYCL.cpp", "a.cpp", NULL},
        {"libdevice/crt_wrapper.cpp", "a.cpp", NULL},
        {"sycl-jit/jit-compiler/CMakeLists.txt", "a.cpp", NULL},
        {"a-new-project/file.cpp", "a.cpp", NULL},
    };
    g_autoptr(Profile) profile = shipped_profile();
    EACH_CASE (row, cases) {
        g_autoptr(OverlayNeed) need = overlay_need(&profile->overlay, WORDS(row->path),
                                                   profile->test_paths, WORDS(row->test));
        assert_int_equal(need->obstacle != NULL, row->parts == NULL);
        GStrv names = NULL;
        ARRAY_EACH (OverlayPart, part, need->parts)
            strv_add(&names, part->name);
        if (row->parts)
            assert_words(names, row->parts);
        else
            g_strfreev(names);
    }
}

static guint count_savings(char *const *options, const char *test)
{
    g_autoptr(Profile) profile = shipped_profile();
    g_autoptr(GPtrArray) savings = overlay_savings(&profile->overlay, options, WORDS(test));
    return savings->len;
}

TEST(a_saving_yields_to_ci_and_to_the_tests_that_it_would_change)
{
    assert_int_equal(count_savings(WORDS("-DUR_ENABLE_SYMBOLIZER_X=ON"), "Basic/a.cpp"), 1);
    assert_int_equal(count_savings(WORDS("-DUR_ENABLE_SYMBOLIZER:BOOL=ON"), "Basic/a.cpp"), 0);
    assert_int_equal(count_savings(NULL, "SYCL :: AddressSanitizer/use-after-free.cpp"), 0);
}

static int enter_scratch_directory(void **state)
{
    *state = g_dir_make_tmp("cirepro-overlay-XXXXXX", NULL);
    return chdir(*state);
}

static int remove_scratch_directory(void **state)
{
    g_autofree char *directory = *state;
    return chdir("/") != 0 || !tree_remove(directory, NULL);
}

static void write_files(char *const *paths, const char *text)
{
    STRV_EACH (path, paths)
        assert_true(file_write(*path, text, NULL));
}

static void assert_file(const char *path, const char *expected)
{
    g_autofree char *text = file_read(path, 100, NULL, NULL);
    assert_text(text, expected);
}

static const char static_layout[] = "build gen/api.h: CUSTOM_COMMAND /src/ur/api.yml\n"
                                    "build adapter.o: CXX /src/ur/adapter.cpp\n"
                                    "  INCLUDES = -I/src/ur -isystem /usr/include/ze\n"
                                    "build queue.o: CXX /src/sycl/queue.cpp\n"
                                    "build lib/libadapter.a: ARCHIVE adapter.o\n"
                                    "build lib/libsycl.so.8: LINK queue.o | lib/libadapter.a\n"
                                    "build lib/libsycl.so: CMAKE_SYMLINK_LIBRARY lib/libsycl.so.8\n"
                                    "build bin/sycl-ls: LINK | lib/libsycl.so.8\n"
                                    "build sycl: phony lib/libsycl.so\n";

#define THROUGH_ADAPTER "adapter.o,lib/libadapter.a,lib/libsycl.so.8,lib/libsycl.so,sycl"

static GStrv dependents_of(const char *file, char *const *built)
{
    g_autoptr(Graph) graph = graph_parse(g_strdup(static_layout));
    g_autoptr(GHashTable) found = dependents_find(graph, ".", built, WORDS(file));
    GStrv outputs = NULL;
    ARRAY_EACH (Edge, edge, graph_edges(graph))
        if (text_equal(g_hash_table_lookup(found, edge->outputs->pdata[0]), file))
            strv_add(&outputs, edge->outputs->pdata[0]);
    return outputs;
}

TEST(a_file_is_followed_until_it_is_linked)
{
    assert_words(dependents_of("ur/adapter.cpp", NULL), THROUGH_ADAPTER);
    assert_null(dependents_of("r/adapter.cpp", NULL));
    g_autoptr(Graph) graph = graph_parse(g_strdup(static_layout));
    assert_words(graph_include_path(graph, "adapter.o"), "/src/ur,/usr/include/ze");
}

static void log_words(GString *log, const guint32 *words, size_t size)
{
    g_string_append_len(log, (const char *)words, (gssize)size);
}
#define LOG(log, ...) log_words(log, (guint32[]){__VA_ARGS__}, sizeof((guint32[]){__VA_ARGS__}))

TEST(a_header_is_followed_from_the_objects_that_last_read_it)
{
    g_autoptr(GString) log = g_string_new("# ninjadeps\n");
    LOG(log, 4);
    guint32 id = 0;
    STRV_EACH (path, WORDS("adapter.o", "queue.o", "../src/ur/common.hpp", "gen/api.h")) {
        char padded[32] = {0};
        guint32 size = ((guint32)g_strlcpy(padded, *path, sizeof padded) + 3) / 4 * 4;
        LOG(log, size + 4);
        g_string_append_len(log, padded, size);
        LOG(log, ~id);
        id++;
    }
    LOG(log, 0x80000010, 0, 0, 0, 2, 0x80000010, 1, 0, 0, 2);
    LOG(log, 0x80000014, 1, 0, 0, 3, 99, 0x80000010, 0);
    assert_true(g_file_set_contents(".ninja_deps", log->str, (gssize)log->len, NULL));

    char **built = WORDS("adapter.o", "queue.o");
    assert_words(dependents_of("ur/common.hpp", built), THROUGH_ADAPTER);
    assert_words(dependents_of("ur/api.yml", built),
                 "gen/api.h,queue.o,lib/libsycl.so.8,lib/libsycl.so,sycl");
    assert_null(dependents_of("ur/common.hpp", WORDS("queue.o")));
    assert_false(dependents_were_compiled(".", "cuda/common.hpp"));

    write_files(WORDS(".ninja_deps"), "# ninjadeps\nof another version");
    assert_words(dependents_of("cuda/common.hpp", WORDS("adapter.o")), THROUGH_ADAPTER);
    assert_true(dependents_were_compiled(".", "cuda/common.hpp"));
}

TEST(the_copy_prefers_rebuilt_files_and_its_links_stay_inside_it)
{
    write_files(WORDS("base/bin/clang", "base/lib/libsycl.so.8", "base/lib/libold.so", "outside"),
                "old");
    write_files(WORDS("deep/copy/lib/libsycl.so.8"), "new");
    g_autofree char *absolute = g_canonicalize_filename("base/lib/libsycl.so.8", NULL);
    assert_int_equal(symlink(absolute, "base/lib/libsycl.so"), 0);
    assert_int_equal(symlink("../outside", "base/beside"), 0);

    assert_true(overlay_link_base("deep/copy", "base", WORDS("lib/libold*"), NULL));
    assert_file("deep/copy/bin/clang", "old");
    assert_false(g_file_test("deep/copy/bin/clang", G_FILE_TEST_IS_SYMLINK));
    assert_file("deep/copy/lib/libsycl.so", "new");
    assert_file("deep/copy/beside", "old");
    assert_file("deep/copy/lib/libold.so", NULL);
    assert_file("base/lib/libsycl.so", "old");
}

TEST(another_major_version_does_not_fit)
{
    write_files(WORDS("base/lib/libsycl.so", "base/lib/libsycl.so.8", "same/lib/libsycl.so.8",
                      "same/lib/libnew.so.1", "other/lib/libsycl.so.9"),
                "");
    assert_null(overlay_find_other_version("same", "base"));
    g_autofree char *misfit = overlay_find_other_version("other", "base");
    assert_text(misfit, "libsycl.so.9");
}

TEST(only_what_the_test_loaded_counts)
{
    char **rebuilt = WORDS("libsycl.so", "libur_loader.so");
    write_files(WORDS("kit/bin/sycl-ls", "kit/lib/libsycl.so.8", "kit/lib/libur_loader.so.0"), "");
    write_files(WORDS("trace/process.1"), " 1:\tcalling init: kit/lib/libur_loader.so.0\n"
                                          " 1:\tinitialize program: sycl-ls\n");
    write_files(WORDS("trace/process.2"), " 2:\tinitialize program: env\n"
                                          " 2:\tcalling init: /usr/lib/libc.so.6\n"
                                          " 2:\tcalling init: kit/lib/libsycl.so.8\n"
                                          " 2:\tinitialize program: Output/a.out\n");
    g_autoptr(Loaded) right = loaded_read("trace", "kit", rebuilt);
    assert_words(g_strdupv(right->rebuilt), "libsycl.so");
    assert_null(right->stand_in);

    write_files(WORDS("trace/process.3"), " 3:\tcalling init: /opt/lib/libur_loader.so.0\n");
    g_autoptr(Loaded) wrong = loaded_read("trace", "kit", rebuilt);
    assert_text(wrong->stand_in, "/opt/lib/libur_loader.so.0");
    g_autoptr(Loaded) none = loaded_read("absent", "kit", rebuilt);
    assert_false(none->traced);
}

#define IN_SCRATCH(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, enter_scratch_directory, remove_scratch_directory)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cutting_waits_keeps_what_is_linked_or_read),
        cmocka_unit_test(run_lines_name_only_tools_of_the_suite),
        cmocka_unit_test(each_path_asks_for_its_parts_or_the_whole),
        cmocka_unit_test(a_saving_yields_to_ci_and_to_the_tests_that_it_would_change),
        IN_SCRATCH(a_file_is_followed_until_it_is_linked),
        IN_SCRATCH(a_header_is_followed_from_the_objects_that_last_read_it),
        IN_SCRATCH(the_copy_prefers_rebuilt_files_and_its_links_stay_inside_it),
        IN_SCRATCH(another_major_version_does_not_fit),
        IN_SCRATCH(only_what_the_test_loaded_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
