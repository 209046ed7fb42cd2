#include "result/judgement.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_NOT_REPRODUCED] = "not-reproduced",
    [VERDICT_REPRODUCED] = "reproduced",
    [VERDICT_DIFFERENT] = "different-failure",
};

static const struct {
    int rank, exit_status;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_NOT_REPRODUCED] = {0, 0},
    [VERDICT_INCONCLUSIVE] = {1, 4},
    [VERDICT_DIFFERENT] = {2, 3},
    [VERDICT_REPRODUCED] = {3, 1},
};

bool verdict_outranks(Verdict a, Verdict b)
{
    return verdicts[a].rank > verdicts[b].rank;
}

int verdict_exit_status(Verdict verdict)
{
    return verdicts[verdict].exit_status;
}
