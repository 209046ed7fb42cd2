/* A seeded property of the whole judgement: one fault under any two noises matches, and two faults
 * under one volatiles never do. Each side goes through the real recogniser, and the local side gets
 * the two experiments, a passing control and a second run. */
#include "match/volatile_output.h"
#include "failing.h"

#define ROUNDS 12

/* A word after a dollar sign is volatile. */
static const struct {
    const char *output;
    int code;
} faults[] = {
    {"t.out: $DIR/t.cpp:$N: int main(): Assertion `Seen[I] == I' failed.", -6},
    {"t.out: $DIR/t.cpp:$N: int main(): Assertion `Sum == CHECKSUM' failed.", -6},
    {"FAILED: part one\nt.out: $DIR/t.cpp:$N: int main(): Assertion `Passed' failed.", -6},
    {"FAILED: part two\nt.out: $DIR/t.cpp:$N: int main(): Assertion `Passed' failed.", -6},
    {"terminate called after throwing an instance of 'std::runtime_error'\n"
     "what():  cannot load kernel_$NAME.spv from the cache",
     -6},
    {"terminate called after throwing an instance of 'std::runtime_error'\n"
     "what():  cannot store kernel_$NAME.spv in the cache",
     -6},
    {"terminate called after throwing an instance of 'sycl::exception'\n"
     "what():  failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)",
     -6},
    {"terminate called after throwing an instance of 'sycl::exception'\n"
     "what():  failed with error: 40 (UR_RESULT_ERROR_OUT_OF_RESOURCES)",
     -6},
    {"ur_die: urEventRelease called on a destroyed event $ADDRESS", -6},
    {"free(): double free detected in tcache 2", -6},
    {"Stack dump:\n#0 $ADDRESS sycl::Scheduler::enqueue(int) $DIR/s.cpp:$N:1", -11},
    {"Stack dump:\n#0 $ADDRESS sycl::Graph::finalize(int) $DIR/g.cpp:$N:1", -11},
    {"==$N==ERROR: AddressSanitizer: heap-use-after-free on address $ADDRESS\n"
     "#0 $ADDRESS in Queue::wait() $DIR/queue.cpp:$N:3",
     1},
    {"$DIR/t.cpp:$N: Failure\nValue of: ready\nActual: false", 1},
    {"$DIR/t.cpp:$N: Failure\nValue of: done\nActual: false", 1},
    {"Mismatch at index $N on $DEVICE", 1},
    {"FAILED: worker_$N lost its queue", 1},
    {"FAILED: worker_$N got a wrong sum", 1},
    {"[$DATE] FAILED: the image is blank", 1},
    {"[$DATE] FAILED: the image is torn", 1},
    {"error: cannot lock $DIR/cache_$NAME.bin for writing", 1},
    {"error: cannot lock $DIR/cache_$NAME.bin for writing", 2},
    {"error: the header of kernel_$NAME.spv is damaged", 1},
    {"Test 3 failed after $N ms", 1},
    {"Test 7 failed after $N ms", 1},
};

/* What a machine prints around every test, whether that passes or fails. */
static const char *const chatter[][2] = {
    {"", ""},
    {"libva error: vaGetDriverNameByIndex() failed with unknown libva error\n", ""},
    {"MESA: error: ZINK: failed to choose pdev\n", ""},
    {"Running on $DEVICE since $DATE\n", ""},
    {"warning: kernel_$NAME.spv is not cached\n", "\nprofiler: error: no counters to flush"},
    {"No device of requested type 'fpga' available, going on\n", ""},
};

/* These stay the same on one machine, where the rest of the volatile output changes with each run.
 */
typedef struct {
    const char *const *chatter;
    const char *directory, *device, *day;
} Machine;

#define PICK(random, table) ((table)[g_rand_int_range(random, 0, G_N_ELEMENTS(table))])

static Machine any_machine(GRand *random, bool may_lack_a_device)
{
    static const char *const directories[] = {"/__w/llvm/llvm", "/home/a.user/llvm-2",
                                              "/tmp/x_1/b+d"};
    static const char *const devices[] = {"Intel(R) Arc(TM) B580 Graphics", "NVIDIA H100",
                                          "Oclgrind Simulator"};
    static const char *const days[] = {"Mon Mar  3", "Tue Dec 29", "Friday, 4 July"};
    int kinds = G_N_ELEMENTS(chatter) - !may_lack_a_device;
    Machine machine = {chatter[g_rand_int_range(random, 0, kinds)]};
    machine.directory = PICK(random, directories);
    machine.device = PICK(random, devices);
    machine.day = PICK(random, days);
    return machine;
}

static char *run_on(const Machine *machine, const char *output, GRand *random)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s", machine->chatter[0], output, machine->chatter[1]);
    g_autofree char *number = g_strdup_printf("%d", g_rand_int_range(random, 2, 99999));
    g_autofree char *address = g_strdup_printf("0x7f%08x", g_rand_int(random));
    g_autofree char *date =
        g_strdup_printf("%s 10:00:%02d UTC 2025", machine->day, g_rand_int_range(random, 0, 60));
    char name[7] = "";
    for (size_t i = 0; i < sizeof name - 1; i++)
        name[i] = "abcdefghijklmnopqrstuvwxyz0123456789"[g_rand_int_range(random, 0, 36)];
    const char *const words[][2] = {{"$NAME", name},
                                    {"$N", number},
                                    {"$ADDRESS", address},
                                    {"$DATE", date},
                                    {"$DIR", machine->directory},
                                    {"$DEVICE", machine->device}};
    EACH_CASE (word, words)
        g_string_replace(text, (*word)[0], (*word)[1], 0);
    return g_string_free(text, FALSE);
}

static Failure *fail_on(const Machine *machine, size_t fault, GRand *random)
{
    g_autofree char *output = run_on(machine, faults[fault].output, random);
    return program_failure(output, faults[fault].code);
}

typedef struct {
    Failure *failure;
    VolatileOutput volatiles;
} Replay;

static Replay replay_on(const Machine *machine, size_t fault, GRand *random)
{
    Replay replay = {fail_on(machine, fault, random)};
    g_autofree char *control = run_on(machine, "Test passed", random);
    volatile_output_learn_from_pass(&replay.volatiles, control);
    g_autoptr(Failure) again = fail_on(machine, fault, random);
    volatile_output_learn_from_rerun(&replay.volatiles, &replay.failure->fault, &again->fault);
    return replay;
}

static void replay_clear(Replay *replay)
{
    failure_free(replay->failure);
    volatile_output_clear(&replay->volatiles);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

static void assert_replay(const Failure *ci, const Replay *replay, const char *glob)
{
    assert_verdict(ci->fault.message, ci,
                   &(Observation){OUTCOME_FAILED, replay->failure, .volatiles = &replay->volatiles},
                   glob);
}

/* Only a report of the program's own shows that it went on after it missed a device. */
static bool survives_a_lack(size_t fault)
{
    return text_has(faults[fault].output, "Assertion") ||
           text_has(faults[fault].output, ": Failure");
}

TEST(one_fault_under_any_two_noises_matches)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (size_t fault = 0; fault < G_N_ELEMENTS(faults); fault++) {
        for (int round = 0; round < 4 * ROUNDS; round++) {
            Machine in_ci = any_machine(random, survives_a_lack(fault));
            Machine here = any_machine(random, survives_a_lack(fault));
            g_autoptr(Failure) ci = fail_on(&in_ci, fault, random);
            g_auto(Replay) replay = replay_on(&here, fault, random);
            assert_replay(ci, &replay, "reproduced *");
        }
    }
}

TEST(two_faults_under_one_noise_never_match)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int round = 0; round < ROUNDS; round++) {
        Machine machine = any_machine(random, false);
        g_autoptr(GPtrArray) in_ci = g_ptr_array_new_with_free_func(failure_free);
        for (size_t fault = 0; fault < G_N_ELEMENTS(faults); fault++)
            g_ptr_array_add(in_ci, fail_on(&machine, fault, random));
        for (size_t fault = 0; fault < G_N_ELEMENTS(faults); fault++) {
            g_auto(Replay) replay = replay_on(&machine, fault, random);
            for (size_t other = 0; other < G_N_ELEMENTS(faults); other++)
                if (other != fault)
                    assert_replay(in_ci->pdata[other], &replay, "different-failure*");
        }
    }
}

TEST(a_test_with_two_faults_teaches_no_noise)
{
    const char *const pairs[][2] = {
        {"t.c:1: f: Assertion `a == b && c' failed.", "t.c:1: f: Assertion `a == d && c' failed."},
        {"error: it gave UR_RESULT_ERROR_INVALID_SIZE",
         "error: it gave UR_RESULT_ERROR_INVALID_VALUE"},
        {"FAIL: header", "FAIL: checksum"},
    };
    EACH_CASE (pair, pairs) {
        g_autoptr(Failure) first = program_failure((*pair)[0], 1);
        g_autoptr(Failure) second = program_failure((*pair)[1], 1);
        g_auto(VolatileOutput) volatiles = {0};
        volatile_output_learn_from_rerun(&volatiles, &first->fault, &second->fault);
        assert_null(volatiles.templates);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_fault_under_any_two_noises_matches),
                                       cmocka_unit_test(two_faults_under_one_noise_never_match),
                                       cmocka_unit_test(a_test_with_two_faults_teaches_no_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
