#include "harness/measure/cpu_pinning.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace crosspass {

void pin_cpu_driver_threads() {
  // PoCL puts thread n on CPU n, whatever the process may use, and aborts if there is no such CPU.
  for (const char* thread_count :
       {"POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS", "POCL_CPU_MAX_CU_COUNT",
        "POCL_CPU_MIN_CU_COUNT", "POCL_MAX_COMPUTE_UNITS"}) {
    if (std::getenv(thread_count) != nullptr) return;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
      CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_CONF))
    setenv("POCL_AFFINITY", "1", 0);
}

}  // namespace crosspass
