// Each test fails in one of three ways, and the variable FAULT chooses.
#include <cstdlib>

inline int fault()
{
    return std::atoi(std::getenv("FAULT"));
}
template <class T> T by_fault(T a, T b, T c)
{
    return fault() == 0 ? a : fault() == 1 ? b : c;
}
