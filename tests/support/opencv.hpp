#pragma once

#include <opencv2/core.hpp>

#include "crosspass/image.hpp"

namespace crosspass {

/// Shares the pixels, which OpenCV must only read unless the image is the caller's to change.
inline cv::Mat as_mat(ConstImageView image) {
  const auto [size, format] = image.shape;
  const int depth = format.type == SampleType::float32 ? CV_32F : format.sample_bytes() == 2 ? CV_16U : CV_8U;
  return {size.height, size.width, CV_MAKETYPE(depth, format.channels), const_cast<std::byte*>(image.data),
          image.stride};
}

inline ConstImageView as_view(const cv::Mat& mat) {
  const SampleType type = mat.depth() == CV_32F   ? SampleType::float32
                          : mat.depth() == CV_16U ? SampleType::unorm16
                                                  : SampleType::unorm8;
  return {
      reinterpret_cast<const std::byte*>(mat.data), {{mat.cols, mat.rows}, {type, mat.channels()}}, mat.step};
}

}  // namespace crosspass
