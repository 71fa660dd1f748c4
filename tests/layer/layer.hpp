#pragma once

#include <string>
#include <vector>

namespace crosspass {

/// The controls of the test layer, which lies between the ICD loader and the real driver. It only plays
/// sharing, by copying, so nothing that runs under it is ever timed.
struct LayerControl {
  enum class Sharing { real, works, context_fails, gives_zeros };

  Sharing sharing = Sharing::real;
  int failing_call = 0;  ///< Counted from 1; 0 fails none.
  int calls = 0;
  int live_objects = 0;
  std::vector<std::string> log;  ///< Acquires, releases, kernels and finishes, and any breach of their order.
};

}  // namespace crosspass

extern "C" crosspass::LayerControl* crosspass_layer_control();
