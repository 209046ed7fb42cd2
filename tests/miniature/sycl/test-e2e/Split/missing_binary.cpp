// This does not compile in a build-only pass, so a run-only pass finds no binary.
// RUN: %{build} %if any-device-is-opencl %{ -DHAS_DEVICE %} -o %t.out
// RUN: %{run} %t.out
#ifndef HAS_DEVICE
#error "there is no device to build for"
#endif

int main()
{
}
