#include <fmt/core.h>

#include <weft/io/print.hpp>
#include <weft/weft.hpp>

#include "commands.hpp"
#include "reduction/reduce.hpp"

namespace weft::cli {

void run_reduce(const reduce_arguments& arguments) {
  dynamic::reduction request;
  request.op = dynamic::operation_named(arguments.operation);
  request.keepdims = arguments.keepdims;
  if (!arguments.axes.empty()) request.axes = arguments.axes;

  const dynamic::any_array result = dynamic::reduce_file(npy_reader(arguments.input), request);
  if (arguments.output.empty()) {
    const print_options in_full{.precision = print_options::unlimited, .threshold = print_options::unlimited};
    fmt::print("{}\n", to_string(result.info, result.elements.data(), in_full));
  } else {
    save_npy(arguments.output, result.info, result.elements.data());
  }
}

}  // namespace weft::cli
