#include "fault.h"

#include <cassert>
#include <csignal>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

static bool ok = false;
static void say(const std::string &line)
{
    std::fprintf(stderr, "%s\n", line.c_str());
}

template <class T, int N> void check()
{
    assert(ok);
}
template <class T> struct Buffer {
    void read()
    {
        assert(ok);
    }
};
static void upload()
{
    assert(ok);
}
static void download()
{
    assert(ok);
}
struct Silent {
};
struct Other {
};

static void stages()
{
    for (int stage = 1; stage <= by_fault(2, 0, 1); stage++)
        say("stage " + std::to_string(stage));
}

template <class T> void in_lambda()
{
    [] { assert(ok); }();
}

static std::map<std::string, void (*)()> tests = {
    {"typed", [] { by_fault(check<unsigned long, 3>, check<long, 3>, check<unsigned long, 4>)(); }},
    {"member", [] { fault() ? Buffer<int>().read() : Buffer<std::vector<std::string>>().read(); }},
    {"function", [] { by_fault(upload, download, upload)(); }},
    {"thrown",
     [] {
         if (fault() == 0)
             throw std::out_of_range("no such queue");
         if (fault() == 1)
             throw std::logic_error("no such queue");
         throw std::out_of_range("no such event");
     }},
    {"wordless", [] { fault() ? throw Other() : throw Silent(); }},
    {"crash", [] { stages(), std::raise(SIGSEGV); }},
    {"hang", [] { stages(), pause(); }},
    {"staged", [] { stages(), upload(); }},
    {"chatty",
     [] {
         say(by_fault("libva error: no driver", "[warning] the cache is cold", "debug: x = 3"));
         say("filling the buffer");
         std::raise(SIGSEGV);
     }},
    {"sequence",
     [] {
         say("Testing int");
         if (fault() != 1)
             say("Testing float");
         say(by_fault("got 3", "got 3", "got 17"));
         upload();
     }},
    {"long",
     [] {
         std::fputs(std::string(by_fault(5000, 5000, 20000), '.').c_str(), stderr);
         fault() == 1 ? assert(ok && "tail") : assert(ok && "head");
     }},
    {"device",
     [] {
         throw std::runtime_error(
             by_fault("the image is too large for Intel(R) Xeon(R) Platinum 8480+",
                      "the image is too large for gfx1031", "the image is too small for gfx1031"));
     }},
    {"wanted",
     [] {
         say(by_fault("first", "second", "first"));
         fault() == 2 ? (void)std::raise(SIGSEGV) : upload();
     }},
    {"noisy",
     [] {
         say(by_fault("WARNING: 3 events leak", "WARNING: the queue is slow",
                      "WARNING: 9 events leak"));
     }},
    {"exits", [] { say(by_fault("bad", "", "")), std::exit(by_fault(0, 1, 0)); }},
    {"heading",
     [] { throw std::runtime_error(by_fault("no build:\nno foo", "no build:\nno bar", "")); }},
    {"returns", [] { say("filled"), fault() ? say("summed") : void(), std::exit(1); }},
    {"helper",
     [] {
         say("uploading"), fault() ? say(by_fault("", "downloading", "x = 3")) : void(), upload();
     }},
    {"code", [] { say(by_fault("clFinish: -5", "clFinish: -54", "clFinish: -5")), std::exit(1); }},
    {"lambda", [] { by_fault(in_lambda<double>, in_lambda<int>, in_lambda<double>)(); }},
};

int main(int, char **argv)
{
    tests.at(argv[1])();
}
