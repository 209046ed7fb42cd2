#include "failure/signature.h"

#include "base/pattern.h"
#include "base/text.h"

#define FRAMES_MARK " @ "
#define FRAME_SEPARATOR " < "
#define TOP_FRAMES 3
#define MOST_FRAMES 32
#define MOST_LINES_BEFORE_STACK 24

#define CODE_FOLLOWS "(?i:\\b(?:error|err|code|status|returns|returned|failed with)\\b[ :=(]*)++"
#define NUMBERED "(?i:\\b(?:sub)?(?:test|case) #?\\d+|" STAGE "\\d\\b(?!\\.\\d))"
#define STAGE "(?:\\b(?:stage|phase|part)|^\\W*(?:step|pass|checkpoint)) #?"
#define WEEKDAY "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
#define MONTH                                                                                      \
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"             \
    "Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
#define CLOCK "N:N(?::N)?(?: [AP]M)?(?: [A-Z]{3,4}\\b| \\+?N)?"

typedef const char *const Rewrite[2];

static Rewrite source_rewrites[] = {
    {"\xE2\x80[\x98\x99]", "'"}, /* gcc's quotes follow the locale */
    {"(?<![\\w/])/tmp/[\\w-]+(?![\\w./-])", "tmp"},
    {"(?<![\\w)\\]/])(?:[A-Za-z]:|\\.{1,2})?(?:[/\\\\]+[\\w.+@~-]+)+[/\\\\]+(?=[\\w.+-])",
     ""},                                              /* directories */
    {"(\\.(?:[ch](?:pp|xx)?|cc|cl))(?::\\d+)+", "$1"}, /* line numbers */
    {"\\s+", " "},
};

static Rewrite machine_rewrites[] = {
    {"\\b\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+Z?", "TIME"},
    {CODE_FOLLOWS "(?:0x[0-9a-fA-F]{8}|\\d{1,10})\\b(*SKIP)(*FAIL)|"
                  "\\b(?:0x[0-9a-fA-F]{5,}|(?=\\w*\\d)[0-9a-fA-F]{8,})\\b",
     "ADDRESS"},
    {"(?:[\\w.+-]*/)+(?=[\\w+-]+\\.[a-z])", ""}, /* relative directories */
    {"\\btmp[._-]?[A-Za-z0-9_]{6,}", "tmp"},
    {"-[0-9a-f]{6}\\b", ""}, /* clang's temporary files */
    {"(?:\\d+th Gen )?\\b(?:Intel\\(R\\)|NVIDIA|AMD|Tesla)(?: (?:[A-Z0-9][\\w()+-]*|v\\d|with Radeon|i\\d-\\w+|@ \\S+Hz|\\[0x\\w+\\]))+",
     "DEVICE"},
    {"Oclgrind Simulator|llvmpipe \\(.*?\\)|\\b(?:pthread|cpu)-[\\w-]+-DEVICE", "DEVICE"},
    {"\\b(?:gfx\\d[0-9a-f]{2,3}(?::\\w+[+-])*|sm_\\d+a?|intel_gpu_\\w+)(?!\\w)", "DEVICE"},
    {"\\bDEVICE(?: DEVICE\\b| \\(DEVICE\\))+", "DEVICE"},
    {"\\b(?:level_zero|opencl|cuda|hip)(?= backend)", "BACKEND"},
};

static Rewrite number_rewrites[] = {
    /* Error codes and the numbers of cases and stages stay; other numbers are ids, sizes, times or
       wrong values. */
    {"(?:" CODE_FOLLOWS
     "-?\\w++(?!\\.\\d| vs| [!=]=)|(?:(?i:failed)|\\bcl[A-Z]\\w+)[ :=(]+-\\d+|" NUMBERED
     ")(*SKIP)(*FAIL)|"
     "(?<![\\w.])-?(?:0x[0-9a-fA-F]+|nan|inf|\\d+(?:\\.\\d+)*(?:e[-+]?\\d+)?(?:[mun]?s)?)\\b",
     "N"},
    {"\\b(?:" WEEKDAY ",? )?(?:" MONTH "[ -]N|N[ -]" MONTH ")(?:,?[ -](?:" CLOCK "|N\\b))*",
     "DATE"},
};

static void rewrite(char **text, const Rewrite *rewrites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_take(text, pattern_replace(rewrites[i][0], *text, rewrites[i][1]));
}

typedef enum { WORDS_OF_SOURCE, WORDS_OF_LABEL, WORDS_OF_OUTPUT } WordsOrigin;

static char *stable_words(const char *text, WordsOrigin origin)
{
    g_autofree char *printable = text_printable(text);
    char *words = case_without_device(printable);
    rewrite(&words, source_rewrites, G_N_ELEMENTS(source_rewrites));
    if (origin != WORDS_OF_SOURCE)
        rewrite(&words, machine_rewrites, G_N_ELEMENTS(machine_rewrites));
    if (origin == WORDS_OF_OUTPUT)
        rewrite(&words, number_rewrites, G_N_ELEMENTS(number_rewrites));
    return g_strstrip(words);
}

char *signature_make(Kind kind, const char *detail, bool is_source, char *const *frames)
{
    g_autofree char *words = stable_words(detail, is_source ? WORDS_OF_SOURCE : WORDS_OF_OUTPUT);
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
    return stable_words(line, WORDS_OF_OUTPUT);
}

char *signature_words_of_label(const char *label)
{
    return stable_words(label, WORDS_OF_LABEL);
}

bool signature_words_number_a_stage(const char *words)
{
    return pattern_match(NUMBERED, words, NULL);
}

/* A name has a digit, a trade mark or several capitals, and is no piece of a sentence. */
static bool may_name_a_device(const char *start, const char *end)
{
    g_autofree char *text = g_strndup(start, (gsize)(end - start));
    g_autofree char *bare = pattern_replace(" ?\\(.*?\\)", text, "");
    return pattern_match("\\d|\\b(?:N|DEVICE)\\b|\\((?:R|TM)\\)|[A-Z][a-z]+ [A-Z]", text, NULL) &&
           !pattern_match("[:,;] | [a-z]{2,}(?: |$)|.{80}", bare, NULL);
}

/* Whether the other words are these, with some device's name for each DEVICE. */
static bool fits_with_names(const char *words, const char *other)
{
    g_auto(GStrv) pieces = g_strsplit(words, "DEVICE", -1);
    if (strv_count(pieces) < 2 || !text_after(other, pieces[0]))
        return false;
    const char *name = text_after(other, pieces[0]);
    for (char **piece = pieces + 1; *piece; piece++) {
        const char *end = strstr(name, *piece);
        if (!piece[1] && g_str_has_suffix(name, *piece))
            end = strchr(name, '\0') - strlen(*piece);
        if (!end || !may_name_a_device(name, end))
            return false;
        name = end + strlen(*piece);
    }
    return !*name;
}

bool signature_may_be_process_id(const char *digits)
{
    guint64 number = g_ascii_strtoull(digits, NULL, 10);
    bool is_power_of_two = (number & (number - 1)) == 0;
    return number > 100 && number % 1000 != 0 && !is_power_of_two;
}

static bool differ_in_process_id(const char *words, const char *other)
{
    static const char id[] = "(?<=[a-z]_)(\\d+)\\b";
    g_autofree char *digits = pattern_capture(id, words);
    if (!digits || !signature_may_be_process_id(digits))
        return false;
    g_autofree char *first = pattern_replace(id, words, "N");
    g_autofree char *second = pattern_replace(id, other, "N");
    return text_equal(first, second);
}

static bool covers(const char *words, const char *other)
{
    /* A recipe may have been saved without the numbers of its stages. */
    g_autofree char *unnumbered = pattern_replace("(?i:" STAGE ")\\K\\d\\b", other, "N");
    return text_equal(words, unnumbered) || differ_in_process_id(words, other) ||
           (pattern_match("\\bDEVICE\\b", words, NULL) && fits_with_names(words, other));
}

bool signature_words_agree(const char *a, const char *b)
{
    return text_equal(a, b) || (a && b && (covers(a, b) || covers(b, a)));
}

bool signature_words_among(char *const *list, const char *words)
{
    STRV_EACH (item, list)
        if (signature_words_agree(*item, words))
            return true;
    return false;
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
