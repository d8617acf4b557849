// The README's program. tests/docs checks what it prints.
// begin first
#include <iostream>
#include <weft/io/print.hpp>
#include <weft/weft.hpp>
using namespace weft;

int main() try {
  array<double, 2, device> a = {{1, 2, 4}, {8, 16, 32}};
  const auto steps = a.view(whole, slice(1, none)) - a.view(whole, slice(none, -1));  // nothing runs yet
  std::cout << sum(steps * steps, axes(1)) << '\n';  // one pass over a; prints [  5. 320.]
} catch (const weft::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
// end
