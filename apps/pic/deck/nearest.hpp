// Suggestions for misspelt words.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace weft::pic {

std::string lower_case(std::string_view text);

/// Of the words it is shown, the first that takes the fewest edits to reach. Letter case is ignored, and
/// swapping two neighbours is one edit.
class nearest_word {
 public:
  explicit nearest_word(std::string_view typed);

  void consider(std::string_view candidate);
  const std::string& word() const { return word_; }
  std::size_t edits() const { return edits_; }

 private:
  std::string typed_, word_;
  std::size_t edits_ = std::numeric_limits<std::size_t>::max();
};

/// Searches among a deck's own names would take time in the square of its size, so a large deck gets
/// suggestions for its first problems only.
class search_budget {
 public:
  /// Whether a search among candidates with that many characters in all is affordable. If so, it is paid for.
  bool spend(std::string_view typed, std::size_t candidate_characters);

 private:
  std::size_t left_ = 1'000'000'000;
};

}  // namespace weft::pic
