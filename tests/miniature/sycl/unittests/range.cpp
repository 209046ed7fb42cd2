#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

TEST(Range, StartsAtZero)
{
    EXPECT_EQ(sycl::range_of(4).first, 0);
}

TEST(Range, HasItsSize)
{
    EXPECT_EQ(sycl::range_of(0).last, 0);
}
