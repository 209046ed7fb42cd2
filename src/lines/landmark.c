#include "lines/landmark.h"

#include "base/pattern.h"

#define OPENS_OUTPUT                                                                               \
    "\\*{4,40} TEST '|Exit Code: -?\\d|Command Output \\(std|"                                     \
    "# (?:RUN: at line|executed command: |\\.---command|\\|(?: |$))|"                              \
    "\\[ +RUN +\\] |Start +\\d+: |(?:\\d+/\\d+ +)?Test +#\\d+: |##\\[group\\]Run "

#define CLOSES_OUTPUT                                                                              \
    "(?<!\\*)\\*{20}$|(?:X?PASS|X?FAIL|UNSUPPORTED|TIMEOUT|UNRESOLVED): [^:]{1,80} :: |"           \
    "(?:Failed|Failing|Timed Out|Unresolved|Unexpectedly Passed|Unexpected Passing) Tests \\(|"    \
    "\\[ +(?:OK|FAILED|PASSED|SKIPPED) +\\]|The following tests FAILED|##\\[(?:endgroup|error)\\]"

#define OTHER_LANDMARK                                                                             \
    "-- Testing: |\\[(?:={10}|-{10})\\]|-{79}$|Running \\d+ test cases?\\.|Compute Device Name =|" \
    "\\[(?:\\d+/\\d+| *\\d+%)\\] (?:Buil|Linking|Generating|Running)|FAILED: \\S|"                 \
    "g?make(?:\\[\\d+\\])?: \\*\\*\\* |CMake Error|-- The C(?:XX)? compiler|"                      \
    "In file included from |terminate called |Stack dump|==\\d+=="

const char *landmark_find(const char *text)
{
    Match match;
    if (!pattern_match("^.{0,160}?\\K(?<![\\w/])(?:" OPENS_OUTPUT "|" CLOSES_OUTPUT
                       "|" OTHER_LANDMARK ")",
                       text, &match))
        return NULL;
    return text + match.spans[0][0];
}

void landmark_follow(const char *text, bool *in_output)
{
    if (pattern_match("^(?:" OPENS_OUTPUT ")", text, NULL))
        *in_output = true;
    else if (pattern_match("^(?:```|" CLOSES_OUTPUT ")", text, NULL))
        *in_output = false;
}
