#include <cstdlib>
#include <gtest/gtest.h>

static int pool_size(int wanted)
{
    return wanted + PADDING;
}

TEST(Pool, KeepsSize)
{
    if (getenv("UR_SKIP_POOLS"))
        GTEST_SKIP();
    EXPECT_EQ(pool_size(8), 8);
}

TEST(Pool, IsNotEmpty)
{
    EXPECT_GT(pool_size(1), 0);
}
