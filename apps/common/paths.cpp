#include "apps/common/paths.hpp"

#include <filesystem>

namespace weft::apps {

bool is_same_file(const std::string& output, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code failure;
  if (fs::exists(output, failure))
    return fs::is_regular_file(output, failure) && fs::equivalent(output, other, failure);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, failure), failure);
  };
  const fs::path full = resolved(output);
  return !full.empty() && full == resolved(other);
}

}  // namespace weft::apps
