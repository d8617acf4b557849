#include "apps/common/program.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

namespace weft::apps {
namespace {

void finish_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                          "cannot write to standard output");
}

int fail(const char* program, std::string_view message) {
  std::fflush(stdout);
  std::clearerr(stdout);  // One cause is enough, should another run_main enclose this one.
  do {
    const std::size_t length = std::min(message.find('\n'), message.size());
    std::fprintf(stderr, "%s: %s\n", program, std::string(message.substr(0, length)).c_str());
    message.remove_prefix(std::min(length + 1, message.size()));
  } while (!message.empty());
  return EXIT_FAILURE;
}

}  // namespace

int run_main(const char* program, const std::function<int()>& body) noexcept try {
  // A write past the file size limit then fails like any other, and its temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = body();
  finish_output();
  return status;
} catch (const std::bad_alloc&) {
  return fail(program, "out of memory");
} catch (const std::exception& failure) {
  return fail(program, failure.what());
}

}  // namespace weft::apps
