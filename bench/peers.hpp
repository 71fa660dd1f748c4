#pragma once

#include <functional>
#include <string>
#include <vector>

#include "crosspass/image.hpp"

namespace crosspass {

/// One piece of work, as other libraries need it described.
struct PeerWork {
  enum class Kind { blur, histogram, sum };

  Kind kind = Kind::blur;
  ConstImageView input;
  int taps = 0;
  double sigma = 0;
  std::vector<float> weights;  ///< All of the taps; they add up to 1.
};

/// Another library's way of doing it, with the input already where that library wants it.
struct Peer {
  std::string name;
  std::function<void()> enqueue;
  std::function<void()> finish;
  /// The latest result: a blurred image, with replicated borders; 256 `r32ui` counts for each channel,
  /// interleaved; or the `r32f` sum of everything. If empty, this is a yardstick and not a peer.
  std::function<Image()> result;
};

std::vector<Peer> opencv_peers(const PeerWork& work, bool native);
std::vector<Peer> cuda_peers(const PeerWork& work);

}  // namespace crosspass
