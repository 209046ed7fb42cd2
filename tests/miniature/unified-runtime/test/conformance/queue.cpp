// Each case runs on each device, and has the device in its name. UR_QUEUE_FAULT plants a fault.
#include "adapters.hpp"

#include <cstdlib>
#include <cstring>
#include <gtest/gtest.h>
#include <unistd.h>

static bool has_fault(const char *name)
{
    const char *fault = getenv("UR_QUEUE_FAULT");
    return fault && strcmp(fault, name) == 0;
}

using urQueueTest = testing::TestWithParam<int>;

TEST_P(urQueueTest, Create)
{
}

TEST_P(urQueueTest, Finish)
{
    if (has_fault("hang"))
        pause();
}

TEST_P(urQueueTest, Flush)
{
    EXPECT_FALSE(has_fault("flush"));
}

static Device devices[MOST_DEVICES];

static std::string name_of(const testing::TestParamInfo<int> &info)
{
    return std::string(devices[info.param].backend_id) + "__ID" + std::to_string(info.param);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(urQueueTest);
INSTANTIATE_TEST_SUITE_P(, urQueueTest, testing::Range(0, list_devices(devices)), name_of);
