// The host workloads in other libraries, each in its plain one-statement form, on weft's buffers.
#pragma once

#include "bench/host/loop_set.hpp"

namespace weft::bench {

extern const loop_set eigen_loops;
extern const loop_set xtensor_loops;

}  // namespace weft::bench
