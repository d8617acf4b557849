#include "support/simulated_gpu.hpp"

#include <weft/backend/gpu/words.hpp>

template struct weft::detail::gpu_words<test::simulated_launcher>;
