// The part of the compiler that is really built. It passes its arguments to the host's compiler.
#include <unistd.h>

int main(int /*argc*/, char **argv)
{
    static char host_compiler[] = HOST_COMPILER;
    argv[0] = host_compiler;
    execv(host_compiler, argv);
    return 127;
}
