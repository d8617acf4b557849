#pragma once

#include <stdexcept>

namespace weft {

/// The base of everything that weft throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A shape, axis, index or stride that the operation cannot take.
class shape_error : public error {
 public:
  using error::error;
};

/// A file that cannot be read or written.
class io_error : public error {
 public:
  using error::error;
};

/// No usable device, or a failed launch or transfer.
class device_error : public error {
 public:
  using error::error;
};

/// An allocation that the host or the device cannot hold. The library stays usable.
class out_of_memory : public error {
 public:
  using error::error;
};

}  // namespace weft
