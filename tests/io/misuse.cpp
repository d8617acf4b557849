#include <weft/weft.hpp>

int main() {
#ifdef SAVE_BFLOAT16
  weft::save_npy("a.npy", weft::array<weft::bfloat16, 1>(weft::shape(2)));
#endif
}
