#include "fault.h"

#include <csignal>
#include <gtest/gtest.h>

static void verify()
{
    EXPECT_TRUE(fault() < 0);
}
static int measure()
{
    return fault() == 1 ? throw std::runtime_error("no counter") : fault() + 7;
}

TEST(Trace, Words)
{
    SCOPED_TRACE(by_fault("upload", "download", "upload"));
    verify();
}
TEST(Trace, Sizes)
{
    for (int size : by_fault<std::vector<int>>({64, 128}, {256}, {128})) {
        SCOPED_TRACE(testing::Message() << "size " << size);
        verify();
    }
}
TEST(Remark, Streamed)
{
    ASSERT_EQ(fault() + 7, 1) << by_fault("the header of block 3", "the checksum",
                                          "the header of block 9");
}
TEST(Throws, InCheck)
{
    EXPECT_EQ(measure(), 1);
}

TEST(Two, Passes)
{
}
TEST(Two, First)
{
    EXPECT_NE(fault(), 0);
}
TEST(Two, Second)
{
    ASSERT_LT(fault(), 2);
    ASSERT_EQ(fault(), 2);
}

TEST(Hangs, Early)
{
    fault() == 1 && pause();
}
TEST(Hangs, Late)
{
    pause();
}

struct Size : testing::TestWithParam<int> {
};
TEST_P(Size, Fits)
{
    EXPECT_LT(GetParam(), 64);
}
INSTANTIATE_TEST_SUITE_P(All, Size,
                         testing::ValuesIn(by_fault<std::vector<int>>({1, 64}, {1, 2, 64},
                                                                      {1, 99})));

TEST(Platform, Lists)
{
    EXPECT_EQ(fault(), 5);
}
struct Platforms : testing::Environment {
    void SetUp() override
    {
        if (testing::GTEST_FLAG(filter) == "Platform.*")
            ASSERT_NE(fault(), 1) << "no platform has an adapter";
    }
};
static auto *platforms = testing::AddGlobalTestEnvironment(new Platforms);

struct Suite : testing::Test {
    static void SetUpTestSuite()
    {
        ASSERT_NE(fault(), 1) << "no context";
    }
};
TEST_F(Suite, Case)
{
    EXPECT_EQ(fault(), 5);
}

struct Dies : testing::TestWithParam<int> {
};
TEST_P(Dies, Fits)
{
    assert(GetParam() != 64);
}
INSTANTIATE_TEST_SUITE_P(All, Dies,
                         testing::ValuesIn(by_fault<std::vector<int>>({64}, {1, 64}, {64})));
