/* A signature, and the key of a command, keep what names the fault and drop what varies. */
#include "check.h"
#include "failure/command_key.h"
#include "log/log.h"

/* In these, DIR, ADDR, PID, TIME and LINE are noise. Each is another fault. */
static const char *const faults[] = {
    "t.out: DIR/t.cpp:LINE: int main(): Assertion `Seen[I] == I' failed.",
    "t.out: DIR/t.cpp:LINE: int main(): Assertion `Seen[I] == 1' failed.",
    "t.out: DIR/t.cpp:LINE: int main(): Assertion `Seen[I] == 2' failed.",
    "DIR/t.cpp:LINE: void kernel(): global id: [PID,0,0], local id: [LINE,0,0] Assertion `Index < 4` failed.",
    "terminate called after throwing an instance of 'sycl::_V1::exception'\n  what():  level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)",
    "terminate called after throwing an instance of 'sycl::_V1::exception'\n  what():  level_zero backend failed with error: 40 (UR_RESULT_ERROR_OUT_OF_RESOURCES)",
    "terminate called after throwing an instance of 'std::runtime_error'\n  what():  no mapping at ADDR in DIR/heap.bin after TIME",
    "ur_die: urEventRelease called on a destroyed event ADDR",
    "pi_die: piProgramRelease: program ADDR is not valid",
    "free(): double free detected in tcache 2",
    "zeModuleCreate: error code 2013265937",
    "zeModuleCreate: error code 2013265924",
    "error in clBuildProgram -11",
    "error in clBuildProgram -5",
    "cc: DIR/include/llvm/Support/Casting.h:LINE: cast(): Assertion `isa<To>(Val)' failed.\nStack dump:\n#0 ADDR clang::Sema::Check(int) DIR/s.cpp:LINE:1",
    "cc: DIR/include/llvm/Support/Casting.h:LINE: cast(): Assertion `isa<To>(Val)' failed.\nStack dump:\n#0 ADDR llvm::GVN::run(int) DIR/g.cpp:LINE:1",
    "==PID==ERROR: AddressSanitizer: heap-use-after-free on address ADDR at pc ADDR\nREAD of size 4 at ADDR thread T0\n    #0 ADDR in Queue::wait() DIR/queue.cpp:LINE:3",
    "==PID==ERROR: AddressSanitizer: heap-use-after-free on address ADDR at pc ADDR\nREAD of size 4 at ADDR thread T0\n    #0 ADDR in Event::wait() DIR/event.cpp:LINE:3",
    "==PID== Invalid read of size 8\n==PID==    at ADDR: release(void*) (event.cpp:LINE)\n==PID==    by ADDR: main (t.cpp:LINE)",
    "Stack dump:\n#0 ADDR llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (DIR/libsycl.so+ADDR)\n#1 ADDR sycl::detail::Scheduler::enqueue(int) DIR/s.cpp:LINE:1",
    "Stack dump:\n#0 ADDR llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (DIR/libsycl.so+ADDR)\n#1 ADDR sycl::detail::Graph::finalize(int) DIR/g.cpp:LINE:1",
    "DIR/t.cpp:LINE:11: error: CHECK: expected string not found in input\n// CHECK: sum = 42",
    "DIR/t.cpp:LINE:11: error: CHECK: expected string not found in input\n// CHECK: sum = 43",
    "zeEventCreate = PID \\---> zeEventDestroy = LINE ---> LEAK = LINE",
    "zeEventCreate = PID \\---> zeEventDestroy = LINE ---> LEAK = -LINE",
    "zeModuleCreate = PID \\---> zeModuleDestroy = LINE ---> LEAK = LINE",
    "DIR/t.cpp:LINE:5: error: no member named 'wait' in 'sycl::event'",
    "DIR/t.cpp:LINE:5: error: no member named 'size' in 'sycl::event'",
    "t.cpp:(.text+ADDR): undefined reference to `sycl::queue::wait()'",
    "DIR/t.cpp:LINE: Failure\nExpected equality of these values:\n  Pointer\n    Which is: ADDR\n  nullptr",
    "Default async_handler caught exceptions:\n\tlevel_zero backend failed with error: 38 (UR_RESULT_ERROR_OUT_OF_HOST_MEMORY)\nterminate called without an active exception",
    "Default async_handler caught exceptions:\n\tno kernel at ADDR\nterminate called without an active exception",
    "Name:    CUDA_ERROR_NOT_FOUND\n\nterminate called after throwing an instance of 'sycl::exception'\nwhat():  failed: PID (UR_RESULT_ERROR_UNKNOWN)",
    "Name:    CUDA_ERROR_ILLEGAL_ADDRESS\n\nterminate called after throwing an instance of 'sycl::exception'\nwhat():  failed: PID (UR_RESULT_ERROR_UNKNOWN)",
    "what():  The program was built for 1 devices\nBuild program log for 'GPU':\nIGC: Internal Compiler Error: Segmentation violation",
    "what():  The program was built for 1 devices\nBuild program log for 'GPU':\nUnresolved symbol memcpy",
    "/usr/bin/ld: cannot open linker script file DIR/v.map\ncollect2: error: ld returned 1 exit status",
    "/usr/bin/ld: unrecognized option '--new'\ncollect2: error: ld returned 1 exit status",
    "Test failed on NVIDIA GeForce RTX LINE: max error = TIME, got 0xLINE",
    "Mismatch at index LINE after TIME in process PID",
};

static char *signature_with_noise(const char *fault, GRand *random)
{
    static const char *const directories[] = {"/__w/llvm/llvm/sycl", "/home/a.user/src/llvm-2",
                                              "/tmp/x_1/build+debug"};
    g_autofree char *address =
        g_strdup_printf("0x%x%08x", g_rand_int_range(random, 1, 0x7fff), g_rand_int(random));
    g_autofree char *process = g_strdup_printf("%d", g_rand_int_range(random, 2, 4000000));
    g_autofree char *time = g_strdup_printf("%.3fs", g_rand_double_range(random, 0, 900));
    g_autofree char *line = g_strdup_printf("%d", g_rand_int_range(random, 1, 9000));
    const char *const noise[][2] = {
        {"DIR", directories[g_rand_int_range(random, 0, G_N_ELEMENTS(directories))]},
        {"ADDR", address},
        {"PID", process},
        {"TIME", time},
        {"LINE", line}};
    g_autoptr(GString) text = g_string_new(fault);
    g_string_replace(text, "\n", "\n# | ", 0);
    g_string_prepend(
        text,
        "******************** TEST 'SYCL :: t.cpp' FAILED ********************\nExit Code: 1\n\nCommand Output (stdout):\n--\n"
        "# RUN: at line LINE\nDIR/t.out\n# executed command: DIR/t.out\n# | ");
    g_string_append(
        text, "\n# error: command failed with exit status: 1\n\n--\n\n********************\n");
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        g_string_replace(text, noise[i][0], noise[i][1], 0);
    g_autoptr(Log) log = log_parse(text->str, text->len);
    assert_int_equal(log->failures->len, 1);
    return g_strdup(((Failure *)log->failures->pdata[0])->fault.signature);
}

TEST(a_signature_survives_noise_and_tells_faults_apart)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) seen = NULL;
    EACH_CASE (fault, faults) {
        char *first = signature_with_noise(*fault, random);
        assert_text(first && !strv_has(seen, first) ? *fault : first, *fault);
        strv_take(&seen, first);
        for (int i = 0; i < 200; i++) {
            g_autofree char *again = signature_with_noise(*fault, random);
            assert_text(again, first);
        }
    }
}

TEST(a_command_has_one_key_on_every_machine)
{
    g_autofree char *in_ci = command_key(
        "env UR_LOADER_USE_LEVEL_ZERO_V2=1 ONEAPI_DEVICE_SELECTOR=level_zero:gpu /__w/Output/t.tmp.out 1 | /tc/bin/FileCheck /__w/t.cpp");
    g_autofree char *here = command_key(
        "env ONEAPI_DEVICE_SELECTOR=opencl:cpu valgrind /b/Output/t.tmp.out 1 | FileCheck /s/t.cpp");
    assert_text(in_ci, "t.tmp.out 1 | FileCheck t.cpp");
    assert_text(here, in_ci);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_has_one_key_on_every_machine),
        cmocka_unit_test(a_signature_survives_noise_and_tells_faults_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
