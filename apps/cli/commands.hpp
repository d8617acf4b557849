// The work of the subcommands, which throw if they fail. Only main.cpp sees CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::cli {

struct reduce_arguments {
  std::string operation;
  std::string input;
  std::vector<std::int64_t> axes;  // Empty for all axes.
  bool keepdims = false;
  std::string output;  // Empty to print the result.
};

void run_info();
void run_reduce(const reduce_arguments& arguments);

}  // namespace weft::cli
