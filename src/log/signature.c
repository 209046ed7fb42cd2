#include "log/signature.h"

#include "base/pattern.h"
#include "base/text.h"

#define FRAMES_MARK " @ "
#define FRAME_SEPARATOR " < "
#define TOP_FRAMES 3
#define MOST_FRAMES 32
#define MOST_LINES_BEFORE_STACK 24

#define CODE_FOLLOWS "(?i:\\b(?:error|err|code|status|returns|returned|failed with)\\b[ :=(]*)++"

typedef const char *const Rewrite[2];

static Rewrite source_rewrites[] = {
    {"\xE2\x80[\x98\x99]", "'"}, /* gcc's quotes follow the locale */
    {"(?<![\\w/])/tmp/[\\w-]+(?![\\w./-])", "tmp"},
    {"(?<![\\w)\\]/])(?:[A-Za-z]:|\\.{1,2})?(?:[/\\\\]+[\\w.+@~-]+)+[/\\\\]+(?=[\\w.+-])",
     ""},                                              /* directories */
    {"(\\.(?:[ch](?:pp|xx)?|cc|cl))(?::\\d+)+", "$1"}, /* line numbers */
    {"\\s+", " "},
};

static Rewrite output_rewrites[] = {
    {"\\b\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+Z?", "TIME"},
    {CODE_FOLLOWS "(?:0x[0-9a-fA-F]{8}|\\d{1,10})\\b(*SKIP)(*FAIL)|"
                  "\\b(?:0x[0-9a-fA-F]{5,}|(?=\\w*\\d)[0-9a-fA-F]{8,})\\b",
     "ADDRESS"},
    {"(?:[\\w.+-]*/)+(?=[\\w+-]+\\.[a-z])", ""}, /* relative directories */
    {"\\btmp[._-]?[A-Za-z0-9_]{6,}", "tmp"},
    {"-[0-9a-f]{6}\\b", ""}, /* clang's temporary files */
    {"(?:\\d+th Gen )?\\b(?:Intel\\(R\\)|NVIDIA|AMD|Tesla)(?: (?:[A-Z0-9][\\w()-]*|i\\d-\\w+|@ \\S+Hz|\\[0x\\w+\\]))+",
     "DEVICE"},
    {"Oclgrind Simulator|llvmpipe \\(.*?\\)|\\b(?:pthread|cpu)-[\\w-]+-DEVICE", "DEVICE"},
    {"\\b(?:level_zero|opencl|cuda|hip)(?= backend)", "BACKEND"},
    /* Error codes and the numbers of cases stay; other numbers are ids, sizes, times or wrong
       values. */
    {"(?:" CODE_FOLLOWS
     "-?\\w++(?!\\.\\d| vs| [!=]=)|(?:(?i:failed)|\\bcl[A-Z]\\w+)[ :=(]+-\\d+|(?i:\\b(?:sub)?(?:test|case) #?)\\d+)(*SKIP)(*FAIL)|"
     "(?<![\\w.])-?(?:0x[0-9a-fA-F]+|nan|inf|\\d+(?:\\.\\d+)*(?:e[-+]?\\d+)?(?:[mun]?s)?)\\b",
     "N"},
};

static void rewrite(char **text, const Rewrite *rewrites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_take(text, pattern_replace(rewrites[i][0], *text, rewrites[i][1]));
}

char *signature_without_device(const char *text)
{
    return pattern_replace(
        "(?<=[/?])(?:UR_BACKEND_|Intel_R_|NVIDIA_CUDA|AMD_HIP|SYCL_NATIVE_CPU)\\S*", text, "*");
}

static char *stable_words(const char *text, bool is_source)
{
    g_autofree char *printable = text_printable(text);
    char *words = signature_without_device(printable);
    rewrite(&words, source_rewrites, G_N_ELEMENTS(source_rewrites));
    if (!is_source)
        rewrite(&words, output_rewrites, G_N_ELEMENTS(output_rewrites));
    return g_strstrip(words);
}

char *signature_make(Kind kind, const char *detail, bool is_source, char *const *frames)
{
    g_autofree char *words = stable_words(detail, is_source);
    if (!*words && !frames)
        return NULL;

    GString *signature = g_string_new(kind_names[kind]);
    if (*words)
        g_string_append_printf(signature, ": %s", words);
    const char *separator = FRAMES_MARK;
    for (guint i = 0; i < MIN(strv_count(frames), TOP_FRAMES); i++) {
        g_string_append_printf(signature, "%s%s", separator, frames[i]);
        separator = FRAME_SEPARATOR;
    }
    return g_string_free(signature, FALSE);
}

/* The groups are the words and the frames. A complaint has no frames, whatever it holds. */
static const char signature_parts[] = "(?s)^(?|check: (.*)|[a-z-]+(?:: (.*?))?(?:" FRAMES_MARK
                                      "([\\w:~]+(?:" FRAME_SEPARATOR "[\\w:~]+)*))?|(.*))$";

char *signature_words(const char *signature)
{
    return pattern_capture(signature_parts, signature);
}

GStrv signature_top_frames(const char *signature)
{
    Match match;
    if (!pattern_match(signature_parts, signature, &match) || !match_has(&match, 2))
        return NULL;
    g_autofree char *frames = match_group(&match, 2);
    return g_strsplit(frames, FRAME_SEPARATOR, -1);
}

char *signature_words_of_line(const char *line)
{
    return stable_words(line, false);
}

/* The three forms are those of sanitizers, gdb and LLVM with a symboliser, of LLVM without one, and
 * of valgrind. */
static const char frame_line[] =
    "^(?:#\\d+ +(?:0x[0-9a-fA-F]+ +)?(?:in )?|\\d+ +\\S+ +0x[0-9a-fA-F]+ *|==\\d+== +(?:at|by) 0x[0-9a-fA-F]+: )";

static const char plumbing[] =
    "^(?:_|llvm::sys::|.*SignalHandler|.*CrashRecovery|PrintStackTrace|std::|testing::|operator|"
    "(?:raise|gsignal|abort|pthread_kill|start_thread|clone3?|exit|free|[cm]alloc|realloc|mem(?:cpy|set|move)|llvm::llvm_unreachable_internal)$)";

static char *function_of(const char *frame)
{
    g_autofree char *plain = pattern_replace(
        "\\(anonymous namespace\\)::|_V\\d+::|<(?:[^<>]++|(?R))*>|^(?:void|bool|int|auto) ", frame,
        "");
    return pattern_capture("^([A-Za-z_][\\w:~]*)(?:[ (]|$)", plain);
}

GStrv signature_frames(const char *text)
{
    GStrv frames = NULL;
    int seen = 0;
    for (int skipped = 0; *text && skipped < MOST_LINES_BEFORE_STACK && seen < MOST_FRAMES;) {
        g_autofree char *line = text_first_line(text);
        text = text_next_line(text);
        Match match;
        if (!pattern_match(frame_line, line, &match)) {
            if (seen)
                break;
            skipped++;
            continue;
        }
        seen++;
        g_autofree char *function = function_of(match_rest(&match));
        if (function && !pattern_match(plumbing, function, NULL))
            strv_add_once(&frames, function);
    }
    return frames;
}
