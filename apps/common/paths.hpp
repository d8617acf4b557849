#pragma once

#include <string>

namespace weft::apps {

/// Whether writing `output` would replace `other`. Neither need exist yet. A device such as /dev/null
/// replaces nothing.
bool is_same_file(const std::string& output, const std::string& other);

}  // namespace weft::apps
