// The tokens of Newick and NEXUS.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "apps/phylo/input/text.hpp"

namespace weft::phylo {

/// A position in a file, which must outlive it. Copy it to look ahead.
class scanner {
 public:
  explicit scanner(const text_file& file) : file_(&file), rest_(file.text) {}

  const std::string& path() const { return file_->path; }
  std::size_t line() const { return line_; }

  /// The text from here on, with its blanks and comments.
  std::string_view rest() const { return rest_; }
  void advance(std::size_t bytes);

  /// Skips blanks, no-break spaces and comments, and returns the next character, or NUL at the end of the
  /// file.
  char peek() { return skip(true); }
  /// The same, but stops at a line end outside a comment.
  char peek_in_line() { return skip(false); }

  bool accept(char punctuation);
  void expect(char punctuation);

  /// Quoted text, or the characters up to a blank, a comment or one of `stops`. It may be empty.
  std::string word(std::string_view stops);

  [[noreturn]] void fail(std::string_view detail) const;
  /// Fails with what stands here in place of `wanted`.
  [[noreturn]] void fail_expecting(std::string_view wanted);

 private:
  char skip(bool crosses_lines);
  std::size_t comment_size() const;
  std::string quoted_word();

  const text_file* file_;
  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace weft::phylo
