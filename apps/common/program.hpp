// How every program ends.
#pragma once

#include <functional>

namespace weft::apps {

/// Gives the exit status of `body`. That is 1 if it throws or standard output cannot be written, and the
/// cause then goes to standard error, with `program` at the start of each line.
int run_main(const char* program, const std::function<int()>& body) noexcept;

}  // namespace weft::apps
