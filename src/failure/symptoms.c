/* To teach cirepro a new failure, add a row here and a sample to tests/logs/. A row's message must
 * hold all that it captures, since saved recipes get their signatures anew from their messages.
 * Patterns see lines without their indentation. */
#include "failure/symptoms.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"

/* Level Zero's balance of create and destroy calls. A leak is the set of leaked handle types,
 * since one leaked queue keeps its context, and so many leaks start with the same row. */

#define MOST_LEAK_ROWS 512

/* The groups are the handle's type, and the sign of a leak if there is one. */
static const char row[] =
    "\\b(?:ze|ur)?(\\w+?)(?:Destroy|Free|Release)\\w* += +\\d+(?: +---> LEAK = (-?)[1-9]\\d*)?";

/* A handle that was destroyed too often is another fault than one that was kept. */
static char *leak_of(const char *type, const Match *match)
{
    g_autofree char *sign = match_group(match, 2);
    if (*sign)
        return g_strconcat(type, " -", NULL);
    return g_strdup(type);
}

/* Sets `leaked` and `balanced` from as much of the table as the output shows. */
static char *leak_table_read(const char *output, const char *line, Fault *fault)
{
    g_auto(GStrv) leaking_types = NULL;
    g_autofree char *previous = NULL;
    bool row_may_follow = false;
    Match match;
    for (int rows = 0; rows < MOST_LEAK_ROWS && pattern_match(row, output, &match); rows++) {
        output = match_rest(&match);
        g_autofree char *type = match_group(&match, 1);
        /* A type with two ways to destroy it has two rows, and only the last says whether it
         * leaked. So a type is taken as balanced when another follows it. */
        if (previous && !text_equal(previous, type))
            strv_add_once(&fault->balanced, previous);
        text_set(&previous, type);
        row_may_follow = text_after(match.subject + match.spans[0][0], "zeMemFree ");
        if (!match_has(&match, 2))
            continue;
        g_autofree char *leak = leak_of(type, &match);
        strv_add_once(&fault->leaked, leak);
        strv_add_once(&leaking_types, type);
    }
    /* The output may have been cut between zeMemFree and zeMemFreeExt. */
    if (previous && !row_may_follow)
        strv_add_once(&fault->balanced, previous);
    STRV_EACH (type, leaking_types)
        strv_remove(fault->balanced, *type);
    if (fault->leaked)
        qsort(fault->leaked, strv_count(fault->leaked), sizeof(char *), text_compare_items);
    g_autofree char *first_row = text_first_line(line);
    fault_set_message(fault, first_row);
    return strv_join(", ", fault->leaked);
}

/* The log of a kernel compiler, which ran either ahead of time or just in time. The exit code or
 * exception around the log is the same for every fault, so the fault is the reason in the log.
 * Both functions are SymptomReaders. */

#define MOST_LOG_LINES 200

/* Level Zero, Intel's OpenCL for GPUs, and its OpenCL for CPUs each word this fault their way. */
static const char unresolved_symbol[] =
    "(?m)(?|Unresolved Symbol <(\\w+)>|unresolved external symbol (\\w+)|^(\\w+) is undefined$|"
    "Symbols not found: \\[ (\\w+))";

static const char error_line[] = "(?i:\\berror) *: *(.+)";

/* Lines that are there whatever the fault. */
static const char routine_line[] =
    "^$|(?i:\\b(?:warning|note|remark)\\b *:)|backend compiler failed build|^Build failed with error|"
    "^Command was: |^llvm-foreach: *$|^Build program log|^Build succeeded|^Compilation (?:from IR|started|done)|"
    "^Linking (?:started|done)|^Device build started|^Options used by|^Failed to build|^Kernel .* vectorized|"
    "^Done\\.$|^llvm-foreach: (?:Aborted|Segmentation fault)";

/* What follows the log in a test's output is no part of it. */
static const char after_log[] =
    "^(?:-\\d+ \\(|Stack dump|PLEASE submit|#\\d+ |terminate called|\\[  |CMake Error|ninja: |FAILED: )|"
    "\\bAborted\\b|error: command failed|" FILECHECK_COMPLAINT;

/* Returns the first error, or else the first line that is not routine. */
static const char *reason_in(char *const *lines)
{
    const char *unusual = NULL;
    STRV_EACH (line, lines) {
        if (pattern_match(routine_line, *line, NULL))
            continue;
        if (pattern_match(error_line, *line, NULL))
            return *line;
        if (!unusual)
            unusual = *line;
    }
    return unusual;
}

static char *read_log(char *const *lines, const char *report, Fault *fault)
{
    const char *reason = reason_in(lines);
    if (!reason)
        return NULL;
    g_autofree char *heading = text_first_line(report);
    g_autofree char *message = g_strjoin("\n", heading, reason, NULL);
    fault_set_message(fault, message);

    g_autofree char *log = strv_join("\n", lines);
    g_autofree char *symbol = pattern_capture(unresolved_symbol, log);
    if (symbol)
        return g_strconcat("unresolved symbol ", symbol, NULL);
    char *error = pattern_capture(error_line, reason);
    if (error)
        return error;
    return g_strdup(reason);
}

/* The log follows the runtime's "The program was built for". */
static char *kernel_log_read_jit(G_GNUC_UNUSED const char *output, const char *line, Fault *fault)
{
    g_auto(GStrv) lines = NULL;
    const char *next = text_next_line(line);
    for (int count = 0; *next && count < MOST_LOG_LINES; count++) {
        g_autofree char *text = text_first_line(next);
        if (pattern_match(after_log, text, NULL))
            break;
        strv_add(&lines, text);
        next = text_next_line(next);
    }
    g_autofree char *reason = read_log(lines, line, fault);
    if (!reason)
        return NULL;
    return g_strconcat("The program was built ", reason, NULL);
}

/* The log comes before the compiler driver's "gen compiler command failed". */
static char *kernel_log_read_aot(const char *output, const char *line, Fault *fault)
{
    g_autofree char *before = g_strndup(output, (gsize)(line - output));
    g_autofree char *log = text_last_lines(before, MOST_LOG_LINES);
    /* The host compiler's warnings quote source lines, and come first. */
    g_autofree char *own = pattern_replace("(?s)^.*\\d+ warnings? generated\\.", log, "");
    g_auto(GStrv) lines = g_strsplit(own, "\n", -1);
    char *reason = read_log(lines, line, fault);
    if (reason)
        return reason;

    /* The compiler died without a word, and its exit code makes no signature. */
    g_autofree char *death = text_last_lines(log, 1);
    g_autofree char *report = text_first_line(line);
    g_autofree char *message = g_strjoin("\n", death, report, NULL);
    fault_set_message(fault, g_strstrip(message));
    return g_strdup("");
}

#define ERROR_CODE "(?:PI|CL|ZE_RESULT|UR_RESULT|CUDA)_[A-Z_]{4,}|hipError\\w+"
#define GTEST_FAILURE "([\\w.+-]+)(?::\\d+: Failure\\n|\\(\\d+\\): error: )"
#define GTEST_VALUE "(?:\\nWhich is: (?:.*?(" ERROR_CODE ").*|.*))?"
#define GTEST_EQUALITY GTEST_FAILURE "Expected equality.*\\n(.+)" GTEST_VALUE "\\n(.+)" GTEST_VALUE
#define OPENCL_STATUS "(.*(?:(?i:err|\\bret|status|code)|\\bcl[A-Z]).*)\\nWhich is: (-\\d+)"
#define THROWN "terminate called after throwing an instance of "
#define THEN_WHAT "(?:.*\\n){1,4}?.*what\\(\\): "
#define UP_TO_SUMMARY "(?:(?:.*\\n)+?.* compiler command failed)?"
#define VALGRIND "^==\\d+== "
#define UNEXPECTED "^(?!.*(?i:\\bexpected)).*?"
#define BOOST_CASE "error:? in \"[^\"]*\": "
#define CODE_OR_WORDS "(?|.*?\\b(" ERROR_CODE ")|(.+))"
#define GTEST_CHECK (SYMPTOM_VERBATIM | SYMPTOM_REPEATS | SYMPTOM_TRACED)

/* clang-format off */
const Symptom symptoms[] = {
    /* A test that asks for a missing device's error code, and gets another. */
    {KIND_CHECK, ": Failure", "^(?=(?:.*\\n){2,4}\\w+_NOT_FOUND\\w*$).*?" GTEST_EQUALITY, GTEST_CHECK},

    /* A test's own binary is missing when another pass or job failed to compile it. */
    {KIND_CHECK, "command not found", "([\\w.+-]+\\.tmp[\\w.+-]*)'?: (command not found)", 0},
    /* A unit test's devices are mocks, so only its code can lose them. */
    {KIND_EXCEPTION, "C++ exception with", "C\\+\\+ exception with description \"(No device of requested type)",
     SYMPTOM_OF_SETUP},

    /* CMake did not find a tool, and the project used its placeholder all the same. */
    {KIND_CONFIGURE, "-NOTFOUND", "(\\w+-NOTFOUND)\\W{1,4}(?i:(?:command )?not found|No such file|is not recognized|needed by)",
     SYMPTOM_VERBATIM | SYMPTOM_OF_SETUP},

    /* The machine, not the code. */
    {KIND_INFRASTRUCTURE, "No device of requested type",
     "^(?!\\w+_selector|.*CHECK|//|\\d+:|.*(?i:\\bexpected)).*(No device of requested type)", SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "_NOT_FOUND", "^(?!//|.*(?:CHECK|<---|--->|\\) -> )).*(DEVICE_NOT_FOUND|PLATFORM_NOT_FOUND)", SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "Could not find any", "(Could not find any (?:devices|platforms))", SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "No ", "^(?i:error: )?(No (?:OpenCL|Level Zero|SYCL|GPU) (?:device|platform))s? (?:found|available)\\W*$", SYMPTOM_WEAK | SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "clGetPlatformIDs", "(clGetPlatformIDs)\\b[^\\d\\n]*-1001\\b", SYMPTOM_WEAK | SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "clGetDeviceIDs", "(clGetDeviceIDs)\\b[^\\d\\n]*-1\\b", SYMPTOM_WEAK | SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "No space left on device", "(No space left on device)", 0},
    {KIND_INFRASTRUCTURE, "Disk quota exceeded", "(Disk quota exceeded)", 0},
    {KIND_INFRASTRUCTURE, "no space on device", "(no space on device)", 0},
    {KIND_INFRASTRUCTURE, "out of disk space", "^You are (running out of disk space)", 0},
    {KIND_INFRASTRUCTURE, "terminated with signal 9", "collect2: fatal error: (ld terminated with signal 9)", 0},
    {KIND_INFRASTRUCTURE, "out of memory alloc", "^(?:cc1|cc1plus|lto1): (out of memory)", 0},
    {KIND_INFRASTRUCTURE, "out of heap space", "(compiler is out of heap space)", 0},
    {KIND_INFRASTRUCTURE, "ccache: error", "^(s?ccache: error)", 0},
    {KIND_INFRASTRUCTURE, "Killed signal terminated", "(Killed signal terminated program)", 0},
    {KIND_INFRASTRUCTURE, "unable to execute command", "(unable to execute command: Killed)", 0},
    {KIND_INFRASTRUCTURE, "virtual memory exhausted", "(virtual memory exhausted)", 0},
    {KIND_INFRASTRUCTURE, "command not found", "([\\w.+-]+)'?: (command not found)", SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, ": not found", ": \\d+: ([\\w.+-]+): (not found)$", SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "ModuleNotFoundError", "^ModuleNotFoundError: (.*)", SYMPTOM_WEAK | SYMPTOM_SURVIVABLE},
    {KIND_INFRASTRUCTURE, "Could not resolve host", "(Could not resolve host)", 0},
    {KIND_INFRASTRUCTURE, "fatal: unable to access", "fatal: (unable to access)", 0},
    {KIND_INFRASTRUCTURE, "fatal: early EOF", "^fatal: (early EOF)", 0},
    {KIND_INFRASTRUCTURE, "HTTP Error ", "HTTPError: (HTTP Error (?:403|429|5\\d\\d))", 0},
    {KIND_INFRASTRUCTURE, "Failed to clone repository", "(Failed to clone repository)", 0},
    {KIND_INFRASTRUCTURE, "Failed to fetch", "^E: (Failed to fetch)", 0},
    {KIND_INFRASTRUCTURE, "I can't recover", VALGRIND "(Valgrind: I can't recover)", 0},
    {KIND_INFRASTRUCTURE, "valgrind: ", "(valgrind: +(?:Fatal error|Unrecognised instruction|the 'impossible' happened))", 0},
    {KIND_INFRASTRUCTURE, "Unable to find executable", "^(Unable to find executable)", 0},
    {KIND_INFRASTRUCTURE, " tool could not be found", "warning: (\\S+ tool could not be found).*(?:\\n.*)*?\\nllvm-foreach: No such file",
     SYMPTOM_LONG},
    {KIND_INFRASTRUCTURE, "llvm-foreach: No such file", "^(llvm-foreach: No such file or directory)", 0},

    /* Checkers, which abort the program that they watch. */
    {KIND_LEAK, "detected memory leaks", "ERROR: (\\w+Sanitizer): detected memory leaks", SYMPTOM_FRAMES},
    {KIND_SANITIZER, "Sanitizer: ",
     "(?:ERROR|WARNING): (\\w+Sanitizer): (.+?)(?= on | \\(|:|$).*(?:\\n(?:READ|WRITE) of.*)?(?:\\n#0 .*)?",
     SYMPTOM_FRAMES},
    {KIND_SANITIZER, "runtime error: ", "([\\w.+-]+):\\d+:\\d+: runtime error: (.*)", 0},
    {KIND_SANITIZER, "Invalid ", VALGRIND "(Invalid (?:read|write)).*(?:\\n.* at 0x.*)?", SYMPTOM_FRAMES | SYMPTOM_SILENT},
    {KIND_SANITIZER, "Invalid ", VALGRIND "(Invalid free).*(?:\\n.* at 0x.*)?", SYMPTOM_FRAMES | SYMPTOM_SILENT, .trait = TRAIT_BAD_FREE},
    {KIND_SANITIZER, "Mismatched free", VALGRIND "(Mismatched free).*", SYMPTOM_FRAMES | SYMPTOM_SILENT},
    {KIND_SANITIZER, "uninitialised ", VALGRIND ".*(uninitialised) (?:value|byte)(?!.*created).*",
     SYMPTOM_FRAMES | SYMPTOM_SILENT},
    {KIND_LEAK, "definitely lost", VALGRIND ".* are (definitely lost) in loss record",
     SYMPTOM_FRAMES | SYMPTOM_SILENT},
    {KIND_SANITIZER, "Possible data race", VALGRIND "Possible (data race)", SYMPTOM_FRAMES},

    /* Assertions: glibc, libstdc++, device code, MSVC and macOS. */
    {KIND_ASSERTION, "include/llvm/", "include/llvm/(?:ADT|Support)/.*?Assertion [`'](.*)[`'] failed",
     SYMPTOM_VERBATIM | SYMPTOM_FRAMES}, /* a cast or index: only the caller tells which */
    /* Only a directive, which has a colon, makes the line a quotation of the test's source. */
    {KIND_ASSERTION, "Assertion ", "^(?:(?!CHECK[\\w-]*:).)*?Assertion [`'](.*)[`'] failed", SYMPTOM_VERBATIM},
    {KIND_ASSERTION, "Assertion failed: ", "Assertion failed: (?|\\((.*)\\), function|(.*), file) .*",
     SYMPTOM_VERBATIM},
    {KIND_ASSERTION, "UNREACHABLE executed", "(UNREACHABLE) executed at .*?([\\w.+-]+):\\d+", SYMPTOM_FRAMES},

    /* Aborts that say why. */
    {KIND_CRASH, "pi_die", "pi_(die): ?(.*)", 0},
    {KIND_CRASH, "ur_die", "ur_(die): ?(.*)", 0},
    {KIND_CRASH, "Abort was called at", "(Abort was called) at \\d+ line in file:\\s*(\\S*)", 0},
    {KIND_CRASH, "double free", "^(?:\\d+: )?(?:free\\(\\): )?(double free) (?:detected|or corruption)", .trait = TRAIT_BAD_FREE},
    {KIND_CRASH, "(): invalid ", "((?:free|munmap_chunk|realloc|malloc)\\(\\): invalid \\w+)", 0},
    {KIND_CRASH, "malloc(): ", "(malloc\\(\\): [a-z -]+)", 0},
    {KIND_CRASH, "corrupted ", "^(corrupted (?:size vs|double-linked list))", 0},
    {KIND_CRASH, "stack smashing", "(stack smashing detected)", 0},
    {KIND_CRASH, "pure virtual method", "(pure virtual method called)", 0},
    {KIND_CRASH, "Memory access fault", "(Memory access fault by GPU)", 0},
    {KIND_CRASH, "fault from GPU", "((?:Segmentation|page) fault from GPU)", 0},
    {KIND_CRASH, "HSA_STATUS_ERROR", "aborting with error *: (HSA_STATUS_ERROR\\w*)", 0},
    {KIND_CRASH, "error in backend", "(error in backend: .*)", 0},
    {KIND_CRASH, "LLVM ERROR: ", "^(LLVM ERROR: .*)", 0},

    /* Exceptions. An error code says more than the words around it, which vary by backend. */
    {KIND_EXCEPTION, "std::bad_alloc", "(?:" THROWN "'|exception with description \")(std::bad_alloc)['\"](?:\\nwhat.*)?",
     SYMPTOM_OF_SETUP},
    {KIND_EXCEPTION, "The program was built", "The program was built for", 0, kernel_log_read_jit},
    {KIND_EXCEPTION, "Name:   ", "^Name: +(" ERROR_CODE ")(?:.*\\n){1,7}what\\(\\):.*(?:-999|_UNKNOWN)", 0},
    {KIND_EXCEPTION, "async_handler caught", "async_handler caught exceptions:\\s*" CODE_OR_WORDS, 0},
    {KIND_EXCEPTION, THROWN, THROWN THEN_WHAT ".*?\\b(" ERROR_CODE ")", 0},
    {KIND_EXCEPTION, THROWN, THROWN THEN_WHAT " *(.+)", 0},
    {KIND_EXCEPTION, THROWN, THROWN "'(.*)'\\nwhat\\(\\):$", 0},
    {KIND_EXCEPTION, THROWN, THROWN "'(.*)'", .trait = TRAIT_TYPE_ONLY},
    {KIND_EXCEPTION, "what():", "^what\\(\\): +" CODE_OR_WORDS, 0},
    {KIND_EXCEPTION, "uncaught exception", "uncaught exception of type (?:\\S+ )?" CODE_OR_WORDS, 0},
    {KIND_EXCEPTION, "terminate called ", "terminate called (without an active exception|recursively)", 0},

    /* Leaks: Level Zero's balance of calls, and Unified Runtime's leak-checking layer. */
    {KIND_LEAK, "LEAK = ", "(?:Destroy|Free|Release)\\w* += +\\d+ +---> LEAK = -?[1-9]",
     SYMPTOM_SILENT | SYMPTOM_FILECHECK, leak_table_read},
    {KIND_LEAK, "reference(s) to handle", "(Retained) \\d+ reference\\(s\\) to (handle) \\S+", SYMPTOM_SILENT, .trait = TRAIT_LEAK_LAYER},
    {KIND_LEAK, "nonexistent handle", "Attempting to ((?:release|retain) nonexistent handle)", SYMPTOM_SILENT, .trait = TRAIT_LEAK_LAYER},

    /* FileCheck and clang -verify. */
    {KIND_CHECK, "error: ", "error: (?:IMPLICIT-)?([\\w-]+): " FILECHECK_COMPLAINT ".*\\n(?:.*?\\1: *)?(.*)",
     SYMPTOM_VERBATIM | SYMPTOM_FILECHECK},
    {KIND_CHECK, "error: ", "error: ([\\w-]+: " FILECHECK_COMPLAINT ")", SYMPTOM_FILECHECK},
    {KIND_CHECK, "FileCheck error: ", "FileCheck error: (.*)", SYMPTOM_FILECHECK},
    {KIND_CHECK, " diagnostics ", "error: ('[\\w-]+' diagnostics \\w+ but not \\w+):\\s*\\n(?:.*?Line \\d+[^:]*: )?(.*)", 0},

    /* Unified Runtime's match files list expected failures, so they outrank googletest. */
    {KIND_CRASH, "Got error code -", "Got error code -\\d+ \\(\\w+\\)", 0},
    {KIND_CHECK, "does not match", "^Line \\d+ (does not match)\\nis: *(.*)(?:\\nexpected:.*)?", SYMPTOM_CASES},
    {KIND_CHECK, "has no match line", "^Input line \\d+ (has no match line):?\\s*(?:is: *)?(.*)", SYMPTOM_CASES},
    {KIND_CHECK, "has no input line", "^Match line \\d+ (has no input line):?\\s*(?:is:.*\\s*expected: *)?(.*)", SYMPTOM_CASES},
    {KIND_UNEXPECTED_PASS, "is passing when", "!!! Test (.*) is passing when we expect it to fail", SYMPTOM_CASES},

    /* googletest. Values vary from run to run, but error codes do not. */
    {KIND_EXCEPTION, "C++ exception with", "C\\+\\+ exception with description \"(?|.*?\\b(" ERROR_CODE ")|(.*?)(?:\" thrown|$))", 0},
    {KIND_CRASH, "SEH exception", "(SEH exception with code) ", 0},
    {KIND_EXCEPTION, "Unknown C++ exception", "^(Unknown C\\+\\+ exception)", 0},
    {KIND_CHECK, ": Failure", GTEST_FAILURE "(Expected: .*)\\nActual: it throws (\\S+)(?:.*?\\b(" ERROR_CODE "))?", GTEST_CHECK},
    {KIND_CHECK, ": Failure", GTEST_FAILURE "Expected equality.*\\n(?|0\\n" OPENCL_STATUS "|" OPENCL_STATUS "\\n0)$", GTEST_CHECK},
    {KIND_CHECK, ": Failure", GTEST_FAILURE "The difference between (.*) is \\S+, which exceeds", GTEST_CHECK},
    {KIND_CHECK, ": Failure", GTEST_EQUALITY, GTEST_CHECK},
    {KIND_CHECK, "): error: ", GTEST_EQUALITY, GTEST_CHECK},
    {KIND_CHECK, ": Failure", GTEST_FAILURE "(?|Value of: (.*)(?:\\n(?:Actual|Expected).*)*|(Expected: .*?), actual.*)", GTEST_CHECK},
    {KIND_CHECK, "): error: ", GTEST_FAILURE "(?|Value of: (.*)(?:\\n(?:Actual|Expected).*)*|(Expected: .*?), actual.*)", GTEST_CHECK},
    {KIND_CHECK, ": Failure", GTEST_FAILURE "(?:Failed\\n(?=[^[\\n]))?(.*)", SYMPTOM_REPEATS | SYMPTOM_TRACED},
    {KIND_CHECK, "Tests we expected", "!!! (Tests we expected to pass have failed)", SYMPTOM_CASES},

    /* Boost.Test, whose lines look like those of Microsoft's compiler. */
    {KIND_CRASH, "fatal error", BOOST_CASE "(memory access violation|signal: \\w+|illegal \\w+)", 0},
    {KIND_EXCEPTION, "fatal error", BOOST_CASE "(?:class )?(?:\\w+::)+\\w+(?:<.*?>)?: " CODE_OR_WORDS, 0},
    {KIND_CHECK, " check ", "([\\w.+-]+)(?:\\(\\d+\\)|:\\d+): (?:fatal )?" BOOST_CASE "(?:critical )?check (.*?) (?:has )?failed",
     SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_CHECK, ": in \"", BOOST_CASE "(.*)", 0},

    /* A stack with nothing said before it. */
    {KIND_CRASH, "Stack dump", "^Stack dump", SYMPTOM_FRAMES},
    {KIND_CRASH, "PLEASE submit a bug", "^PLEASE submit a bug report", SYMPTOM_FRAMES},
    {KIND_CRASH, "PrintStackTrace", "^#0 .*PrintStackTrace", SYMPTOM_FRAMES},

    /* Ahead-of-time compilers of kernels, whose errors look like a linker's. */
    {KIND_COMPILE, "Invalid option (arg", "^(Invalid option) \\(arg \\d+\\): (\\S+)" UP_TO_SUMMARY, SYMPTOM_VERBATIM | SYMPTOM_OF_SETUP},
    {KIND_COMPILE, "Cannot get HW Info", "(Cannot get HW Info for device [\\w-]+)" UP_TO_SUMMARY, SYMPTOM_VERBATIM | SYMPTOM_OF_SETUP},
    {KIND_COMPILE, " compiler command failed", "^\\S+: error: (?:gen|x86_64|fpga) compiler command failed", 0, kernel_log_read_aot},

    /* Linkers: GNU, LLVM, Microsoft, Apple, and the dynamic one. */
    {KIND_LINK, "undefined reference to", "(undefined) reference to (?:symbol )?[`'](.*)'", SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "undefined ", "error: (undefined) (?:hidden )?symbol: (.*)", SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "multiple definition of", "multiple definition of [`'](.*?)'", SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "duplicate symbol", "error: duplicate symbol: (.*)", SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "error LNK", "error (LNK\\d+): (.*?)(?: referenced in|$)", SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "Undefined symbols", "^Undefined symbols for .*\\n\"(.*)\"", SYMPTOM_VERBATIM},
    {KIND_LINK, "cannot find ", "\\bld(?:\\.\\w+)?: (?:error: )?(cannot find [^\\s:]+)", 0},
    {KIND_LINK, "loading shared libraries", "error while loading shared libraries: ([^:]+)", SYMPTOM_OF_SETUP},
    {KIND_LINK, "symbol lookup error", "symbol lookup error: .*(undefined symbol: \\w+)", 0},
    {KIND_LINK, "' not found (required by", "(version `\\w+)[\\d.]*' not found", 0},

    /* Compilers and CMake. A missing SDK comes after FileCheck, whose tests expect its message. */
    {KIND_INFRASTRUCTURE, "error: cannot find ", "^\\S*(?:clang|icp?x)\\S*: error: (cannot find (?:libdevice|CUDA installation|ROCm device library|HIP runtime))", 0},
    {KIND_COMPILE, "error: ", "([\\w.+-]+):\\d+(?::\\d+)?: (?:fatal |internal compiler )?error: (?!\\S+: " FILECHECK_COMPLAINT ")(.*?)(?:; did you mean.*| \\[-W.*\\])?$",
     SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_COMPILE, " error", "([\\w.+-]+)\\(\\d+(?:,\\d+)?\\) ?: (?:fatal )?error(?: C2220.*\\n.*warning)? ?(?:C\\d+)?: (.*?)(?: \\[.*\\])?$",
     SYMPTOM_VERBATIM | SYMPTOM_REPEATS},
    {KIND_LINK, "error: ", "(?:^|/)(?:ld(?:\\.\\w+)?|lld(?:-link)?|llvm-link): error: (.*)", 0},
    {KIND_LINK, "bin/ld", "bin/ld(?:\\.\\w+)?: (?!.*(?:warning:|in function|skipping))(?:\\S+: )?(.+)", 0},
    {KIND_LINK, "no such file", "^(\\S+\\.(?:o|obj|a|lib)): (no such file or directory)", 0},
    {KIND_COMPILE, "error: ", "(?:^|/)(clang-(?:offload|linker)-\\w+|sycl-post-link|llvm-spirv|llc|opt): error: (.*)", 0},
    {KIND_COMPILE, "InvalidFunctionCall", "^InvalidFunctionCall: (.*:)\\s*(\\S+)", SYMPTOM_VERBATIM},
    {KIND_COMPILE, "RequiresExtension", "^(RequiresExtension): .*:\\s*(\\S+)", SYMPTOM_VERBATIM},
    /* A driver's summary tells no two faults apart, so it makes no signature. */
    {KIND_LINK, "collect2: ", "collect2: (?:fatal )?error: ", 0},
    {KIND_LINK, "linker command failed", "error: linker command failed", 0},
    {KIND_COMPILE, " command failed with", "^\\S+: error: \\S+ command failed with exit code", 0},
    {KIND_COMPILE, "-fsycl", "^\\S+: error: ((?:unrecognized command.line option|unknown argument:) \\W*-fsycl\\W*$)", SYMPTOM_OF_SETUP},
    {KIND_COMPILE, "error: ", "^(?:clang|icp?x|dpclang|g?cc|[cg]\\+\\+)[\\w+.-]*: (?:fatal )?error: (.*)", 0},
    {KIND_COMPILE, "ninja: error: ", "^ninja: error: (.*)", 0},
    {KIND_CONFIGURE, "CMake Error", "^CMake Error(?: at (?:.*/)?(\\S+):\\d+ \\(\\w+\\)| in .*)?:\\s*(.+)(?:\\n.+){0,2}", 0},
    {KIND_CONFIGURE, "configure.py: error", "configure\\.py: error: (.*)", 0},
    {KIND_CONFIGURE, "Test has no 'RUN:'", "(Test has no 'RUN:' .*line)", 0},

    /* What shells and upstream's watchdog say of a program. */
    {KIND_CRASH, "Segmentation fault", "^(?:.*: line \\d+: +\\d+ )?Segmentation fault\\b", 0},
    {KIND_CRASH, "Killed", "^(?:.*: line \\d+: +\\d+ )?(Killed)(?:$|  )", SYMPTOM_WEAK | SYMPTOM_OF_SETUP},
    {KIND_TIMEOUT, " hung!", "^Test \\S+ hung!$", 0},

    /* What tests print themselves. */
    {KIND_EXCEPTION, "xception", UNEXPECTED "(?i:exception(?: was)? caught|caught.* exception).*?: *" CODE_OR_WORDS, SYMPTOM_WEAK},
    {KIND_EXCEPTION, "Native API failed", UNEXPECTED "Native API failed.*?\\b(" ERROR_CODE ")", 0},
    {KIND_LEAK, "possibly lost", VALGRIND ".* are (possibly lost) in loss record", SYMPTOM_FRAMES | SYMPTOM_WEAK},
    {KIND_CHECK, ": FAILED:", "([\\w.+-]+):\\d+: FAILED:\\n(.+)", SYMPTOM_VERBATIM | SYMPTOM_WEAK},
    {KIND_CHECK, "ailed", "([\\w.+-]+):\\d+:.*(?i:check|assert\\w*|require\\w*|expect\\w*) [Ff]ailed: *(.*?[A-Za-z_)\\]] ?(?:[=!<>]=|[<>]).*?)(?: \\(.* vs.*)?$",
     SYMPTOM_VERBATIM | SYMPTOM_WEAK},
    {KIND_CHECK, "The following symbols", "^The following (symbols are (?:missing from|new to)) .*\\s+(\\S+)$", SYMPTOM_VERBATIM | SYMPTOM_REPEATS}, /* abi_check.py */
    {KIND_CHECK, "@@ -", "^@@ -.*\\n(?:(?![-+]).*\\n)*+([-+].*)(?:\\n([-+].*))?", SYMPTOM_WEAK}, /* diff -u */
    {KIND_CHECK, "***************", "^\\*{15}\\n(?:(?![-+!] ).*\\n)*+([-+!] .*)", SYMPTOM_WEAK}, /* lit's own diff */
    {KIND_CHECK, "File \"", "^File \"(?:.*/)?(.+)\", line \\d+.*\\n(assert .*)\\n(?:[~^]+\\n)?AssertionError$", SYMPTOM_VERBATIM | SYMPTOM_WEAK},
    {KIND_CHECK, "Error: ", "^([\\w.]+Error: .*)", SYMPTOM_WEAK}, /* Python's */
    {KIND_CHECK, "", PLAIN_COMPLAINT, SYMPTOM_WEAK | SYMPTOM_COMPLAINT},
    {KIND_CHECK, "", FAINT_COMPLAINT, SYMPTOM_WEAK | SYMPTOM_COMPLAINT},
    {0},
};

/* Traits that the reports of many rows may have. */
static const struct {
    Kind kind;
    Trait trait;
    const char *pattern;
} marks[] = {
    {KIND_EXCEPTION, TRAIT_FROM_RUNTIME, "\\bsycl::|(?i:\\bSYCL exception)|The program was built|\\b(?:PI|CL|ZE_RESULT|UR_RESULT)_[A-Z_]{4,}"},
    {KIND_EXCEPTION, TRAIT_AFTER_KERNEL, "DEVICE_LOST|OUT_OF_RESOURCES|EXEC(?:UTION)?_STATUS"},
    {KIND_CRASH, TRAIT_KERNEL_COMPILER, "IGC: Internal Compiler Error|(?m:^#?\\d+ .*\\blibig(?:c|dfcl)\\.so)"},
    {KIND_CHECK, TRAIT_DEVICE_QUERY, "\\b(?:(?:ur|ze)(?:Adapter|Driver|Platform|Device)Get(?:Info|\\w*Properties)|clGet(?:Platform|Device)Info)\\("},
};
/* clang-format on */

void symptoms_mark(const char *report, Fault *fault)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i].kind == fault->kind && pattern_match(marks[i].pattern, report, NULL))
            fault_mark(fault, marks[i].trait);
}

Basis symptom_basis(const Symptom *symptom)
{
    if (symptom->flags & SYMPTOM_COMPLAINT)
        return BASIS_COMPLAINT;
    if (symptom->flags & SYMPTOM_CASES)
        return BASIS_CASES;
    if ((symptom->flags & SYMPTOM_FILECHECK) && symptom->kind == KIND_CHECK)
        return BASIS_FILECHECK;
    if (symptom->flags & SYMPTOM_VERBATIM)
        return BASIS_SOURCE;
    if (symptom->flags & SYMPTOM_WEAK)
        return BASIS_OUTPUT;
    return BASIS_REPORT;
}

/* Looks for all the symptoms' hints at once. Each hint enters a table by the four bytes
 * at its offsets 0, 1 and 2, so looking at every third position of a line finds them all. */

#define STRIDE 3
#define TABLE_BITS 15
#define MOST_ENTRIES 512

typedef struct {
    const char *hint;
    size_t length, offset;
    guint16 next; /* in the same slot, or 0 */
} HintEntry;

static guint16 slots[1 << TABLE_BITS];
static HintEntry entries[MOST_ENTRIES];
static guint16 entry_count;

static guint32 slot_of(const char *text)
{
    guint32 bytes = 0;
    memcpy(&bytes, text, sizeof bytes);
    return (bytes * 2654435761U) >> (32 - TABLE_BITS);
}

static void add_hint(const char *hint)
{
    for (guint16 i = 1; i <= entry_count; i++)
        if (strcmp(entries[i].hint, hint) == 0)
            return;
    g_assert(strlen(hint) >= STRIDE - 1 + sizeof(guint32) && entry_count + STRIDE < MOST_ENTRIES);
    for (size_t offset = 0; offset < STRIDE; offset++) {
        guint16 *slot = &slots[slot_of(hint + offset)];
        entries[++entry_count] = (HintEntry){hint, strlen(hint), offset, *slot};
        *slot = entry_count;
    }
}

static bool is_at(const HintEntry *entry, const char *text, size_t length, size_t at)
{
    if (at < entry->offset || at - entry->offset + entry->length > length)
        return false;
    /* Common words lead here often, and the last byte spares most of them the call. */
    const char *start = text + at - entry->offset;
    size_t last = entry->length - 1;
    return start[last] == entry->hint[last] && memcmp(start, entry->hint, last) == 0;
}

bool symptoms_hinted(const char *text, size_t length)
{
    if (!entry_count)
        for (const Symptom *symptom = symptoms; symptom->pattern; symptom++)
            if (!(symptom->flags & SYMPTOM_WEAK))
                add_hint(symptom->hint);

    for (size_t at = 0; at + sizeof(guint32) <= length; at += STRIDE) {
        for (guint16 i = slots[slot_of(text + at)]; i; i = entries[i].next)
            if (is_at(&entries[i], text, length, at))
                return true;
    }
    return false;
}

#define WINDOW_LINES 8
#define LONG_WINDOW_LINES 48
#define MOST_TRIES 4096 /* for one row in one output */
#define FRAMES_SHOWN 3

void symptom_match_clear(SymptomMatch *found)
{
    g_clear_pointer(&found->window, g_free);
}

/* `^` and `$` must work on each line of a window. */
static const char *multiline(const Symptom *symptom)
{
    static const char *patterns[G_N_ELEMENTS(symptoms)];
    const char **pattern = &patterns[symptom - symptoms];
    if (!*pattern)
        *pattern = g_strconcat("(?m)", symptom->pattern, NULL);
    return *pattern;
}

static int window_lines(const Symptom *symptom)
{
    /* A row without a hint is tried on every line. */
    if (!*symptom->hint)
        return 1;
    if (symptom->flags & SYMPTOM_LONG)
        return LONG_WINDOW_LINES;
    return WINDOW_LINES;
}

static bool matches_at(const char *line, SymptomMatch *found)
{
    const char *end = line;
    for (int i = 0; i < window_lines(found->symptom); i++)
        end = text_next_line(end);
    found->line = line;
    text_take(&found->window, g_strndup(line, (gsize)(end - line)));
    if (!pattern_match(multiline(found->symptom), found->window, &found->match))
        return false;
    size_t first_line_length = (size_t)(text_next_line(line) - line);
    return found->match.spans[0][0] < first_line_length;
}

bool symptom_match_find(const Symptom *symptom, const char *text, SymptomMatch *found)
{
    found->symptom = symptom;
    for (int tries = 0; *text && tries < MOST_TRIES; tries++) {
        const char *hint = strstr(text, symptom->hint);
        if (!hint)
            return false;
        if (matches_at(text_line_start(text, hint), found))
            return true;
        text = text_next_line(hint);
    }
    return false;
}

char *symptom_match_signature(const SymptomMatch *found, char *const *frames)
{
    const Symptom *symptom = found->symptom;
    g_auto(GStrv) groups = NULL;
    for (int group = 1; group < MATCH_GROUPS; group++)
        if (match_has(&found->match, group))
            strv_take(&groups, match_group(&found->match, group));
    g_autofree char *detail = strv_join(" ", groups);
    return signature_make(symptom->kind, detail, symptom->flags & SYMPTOM_VERBATIM, frames);
}

char *symptom_match_message(const SymptomMatch *found, char *const *frames)
{
    const char *end = strchrnul(match_rest(&found->match), '\n');
    GString *message = g_string_new_len(found->window, end - found->window);
    if (frames && !match_has(&found->match, 1))
        g_string_assign(message, "Stack dump:");

    const char *line = found->line;
    for (guint i = 0; frames && frames[i] && i < FRAMES_SHOWN; i++) {
        const char *unqualified = text_or(strrchr(frames[i], ':'), frames[i]);
        const char *mention = strstr(text_next_line(line), unqualified);
        if (!mention)
            break;
        line = text_line_start(line, mention);
        g_autofree char *frame = text_first_line(line);
        if (!strstr(message->str, frame))
            g_string_append_printf(message, "\n%s", frame);
    }
    return g_string_free(message, FALSE);
}
