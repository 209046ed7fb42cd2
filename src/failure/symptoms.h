/* The table of symptoms: what programs print when they fail. */
#pragma once

#include "base/pattern.h"
#include "failure/failure.h"

/* A harness that tags its lines has said which are complaints, whatever words they go on with. */
#define PASS_TAG "(?i:\\[ *(?:pass(?:ed)?|ok) *\\]|pass(?:ed)?: *[a-z]|ok \\d)"
#define FAIL_TAG "^(?i:\\[ *fail *\\]|not ok \\d)"

/* Patterns for one line. The second is looser, and counts only where the first matches nothing. */
#define NO_COMPLAINT                                                                               \
    "^(?!==\\d+==|(?:---|\\+\\+\\+|\\*\\*\\*) \\S*[./]|(?:Testing|Running|Checking) |" PASS_TAG    \
    "|.*(?i:warning|<LOADER>|\\b(?:0|no) (?:errors?|fail)))"
#define PLAIN_COMPLAINT                                                                            \
    NO_COMPLAINT "(.*(?:\\bFAIL|" FAIL_TAG                                                         \
                 "|\\b(?i:error *:|(?:failed|mismatch\\w*|incorrect|wrong)\\b)).*)"
#define FAINT_COMPLAINT                                                                            \
    NO_COMPLAINT                                                                                   \
    "(.*\\b(?i:fail(?:ed|ure|s)?|mismatch\\w*|incorrect|wrong|error|unexpected|expected)\\b.*)"

/* The words in which FileCheck says that a check failed. */
#define FILECHECK_COMPLAINT                                                                        \
    "(?:expected string not found|excluded string found|is not on the|is on the same line|match on wrong line)"

typedef enum {
    SYMPTOM_VERBATIM = 1 << 0,   /* The capture is source text, so its numbers matter. */
    SYMPTOM_FRAMES = 1 << 1,     /* The top frames of the stack that follows join the signature. */
    SYMPTOM_REPEATS = 1 << 2,    /* may occur several times, in an order that varies */
    SYMPTOM_FILECHECK = 1 << 3,  /* judges a program's output */
    SYMPTOM_SILENT = 1 << 4,     /* a fault even in a test that exits 0 */
    SYMPTOM_WEAK = 1 << 5,       /* counts only in the output of a test known to have failed */
    SYMPTOM_COMPLAINT = 1 << 6,  /* any line that sounds like a failure */
    SYMPTOM_LONG = 1 << 7,       /* The pattern needs more than the usual few lines. */
    SYMPTOM_TRACED = 1 << 8,     /* googletest follows it with a remark and its scoped traces. */
    SYMPTOM_SURVIVABLE = 1 << 9, /* A test may say this of its machine, and then go on. */
    SYMPTOM_OF_SETUP = 1 << 10,  /* Where CI did not see it, it shows that a tool here is unfit. */
    SYMPTOM_CASES = 1 << 11,     /* judges only the names of the cases that failed */
} SymptomFlags;

/* Reads a report that no one pattern can. It gets all the output and the line that matched, sets
 * the failure's message, and returns the detail of its signature; or NULL, to decline. */
typedef char *SymptomReader(const char *output, const char *line, Fault *fault);

typedef struct {
    Kind kind;
    const char *hint;    /* The first line holds these bytes, of which there are at least 6. */
    const char *pattern; /* Its groups make the signature, and its lines the message. */
    unsigned flags;
    SymptomReader *reader;
    Trait trait;
} Symptom;

/* The earlier row wins. The last one has no pattern. */
extern const Symptom symptoms[];

Basis symptom_basis(const Symptom *symptom);

/* Gives a failure the traits that its report shows, beyond that of its row. */
void symptoms_mark(const char *report, Fault *fault);

/* Whether text holds any row's hint. Nearly every line of a log ends here. */
bool symptoms_hinted(const char *text, size_t length);

/* One occurrence of a symptom in some output. */
typedef struct {
    const Symptom *symptom;
    const char *line; /* where it starts, in the output that was searched */
    char *window;     /* a copy of its first few lines, into which `match` points */
    Match match;
} SymptomMatch;

void symptom_match_clear(SymptomMatch *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SymptomMatch, symptom_match_clear)

/* Finds the first occurrence in text. A match may be used again for another search. */
bool symptom_match_find(const Symptom *symptom, const char *text, SymptomMatch *found);

char *symptom_match_signature(const SymptomMatch *found, char *const *frames);

/* Returns the lines that matched, and those of the top frames. */
char *symptom_match_message(const SymptomMatch *found, char *const *frames);
