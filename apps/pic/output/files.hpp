// Files whose failures are io_errors with the path and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <weft/core/replacing_file.hpp>

namespace weft::pic {

/// Throws "cannot ACTION 'PATH': " and the meaning of errno.
[[noreturn]] void throw_file_error(std::string_view action, const std::string& path);

/// A pipe, a device, or the file that standard output goes to. None of them can be replaced.
bool is_stream(const std::string& path);

class open_file {
 public:
  /// `mode` is fopen's. Errors name `shown_path`.
  open_file(const std::string& path, const char* mode, std::string shown_path);
  open_file(const std::string& path, const char* mode) : open_file(path, mode, path) {}

  /// For writing to a path that `is_stream`.
  static open_file stream(const std::string& path);

  void seek(std::uint64_t offset) const;
  /// Reads exactly `bytes` bytes.
  void read(void* target, std::size_t bytes) const;
  void write(const void* source, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Hands the bytes to the system, so that they outlive this process.
  void flush();
  /// Writes and flushes. If that fails, a file that was opened to append is left as it was.
  void append_whole(std::string_view text);
  /// A network file system may report a full disk only here.
  void close();

 private:
  struct closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  open_file(std::FILE* file, std::string path) : path_(std::move(path)), file_(file) {}

  std::string path_;
  bool appends_ = false;
  std::unique_ptr<std::FILE, closer> file_;
};

/// Refuses a pipe or a device, since its writers seek.
class staged_file : public replacing_file {
 public:
  explicit staged_file(const std::string& path);

  open_file open() const { return {temporary(), "r+b", shown_path_}; }

 private:
  std::string shown_path_;
};

/// Throws what `write_text_file` would for a bad path, and changes nothing.
void check_text_file(const std::string& path);
/// All or nothing, unless the path `is_stream`.
void write_text_file(const std::string& path, std::string_view text);

}  // namespace weft::pic
