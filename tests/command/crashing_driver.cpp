// Stands in for an OpenCL or EGL driver that takes the process down as it is loaded.
#include <cstdlib>

namespace {

[[gnu::constructor]] void crash() { std::abort(); }

}  // namespace
