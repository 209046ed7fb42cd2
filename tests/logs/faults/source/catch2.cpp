#include "fault.h"

#include <catch2/catch.hpp>

static int measure()
{
    return fault() == 1 ? throw std::runtime_error("no counter") : fault() + 7;
}
static void verify()
{
    CHECK(fault() < 0);
}

TEST_CASE("throws")
{
    throw std::runtime_error(by_fault("no queue 3", "no event", "no queue 9"));
}
TEST_CASE("checks")
{
    REQUIRE(measure() == 1);
}
TEST_CASE("sections")
{
    SECTION(by_fault("upload", "download", "upload"))
    {
        verify();
    }
}
TEST_CASE("remarks")
{
    INFO(by_fault("the header of block 3", "the checksum", "the header of block 9"));
    verify();
}
TEST_CASE("one", "[two]")
{
    if (fault() != 1)
        verify();
}
TEST_CASE("another", "[two]")
{
    if (fault() != 0)
        verify();
}
