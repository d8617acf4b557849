// For numpy_test.py. Loads each FILE, saves it again as FILE.echo, and prints it, followed by a form feed.
#include <iostream>
#include <string>
#include <vector>

#include <weft/io/print.hpp>
#include <weft/weft.hpp>

int main(int argc, char** argv) {
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) {
    const weft::npy_reader reader(path);
    weft::visit_dtype(reader.info().type, [&]<class T>(std::type_identity<T>) {
      const auto loaded = reader.load_padded<T>();
      weft::save_npy(path + ".echo", reader.info(), loaded.data());
      std::cout << weft::to_string(reader.info(), loaded.data()) << '\f';
    });
  }
}
