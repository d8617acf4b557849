// Each case must give one error.
#include <weft/array/scalar_functions.hpp>

using namespace weft;

void misuse() {
#if defined(BITS_OF_FLOAT)
  detail::ops::bitwise_and{}(1.0f, 1);
#elif defined(FLOOR_OF_COMPLEX)
  floor(complex<float>{});
#elif defined(NEGATIVE_BOOL)
  detail::ops::negative{}(true);
#elif defined(FLOAT_EXPONENT)
  weft::ldexp(1.0, 2.0);
#endif
}
