#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "files.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

// Makes writes fail part of the way, as on a full disk.
class file_size_limit {
 public:
  explicit file_size_limit(rlim_t bytes) : earlier_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit lowered{bytes, earlier_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~file_size_limit() {
    ::setrlimit(RLIMIT_FSIZE, &earlier_);
    std::signal(SIGXFSZ, earlier_handler_);
  }

 private:
  void (*earlier_handler_)(int);
  rlimit earlier_{};
};

class npy_save : public with_folder {
 protected:
  std::ptrdiff_t files_in_folder() const { return std::distance(fs::directory_iterator(folder), {}); }
  std::string saved_data() const { return read_file(path).substr(128); }

  const array<int, 2> a = {{1, 2, 3}, {4, 5, 6}};
};

TEST_F(npy_save, writes_the_bytes_that_numpy_writes) {
  save_npy(path, a);
  std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }";
  header.resize(117, ' ');
  EXPECT_EQ(read_file(path),
            std::string("\x93NUMPY\1\0v\0", 10) + header + "\n" + bytes_of<int>({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(npy_save, saves_column_major_elements_in_fortran_order_without_a_copy) {
  const auto allocations = memory_statistics<host>().allocations;
  save_npy(path, transpose(a));
  EXPECT_EQ(memory_statistics<host>().allocations, allocations);
  EXPECT_NE(read_file(path).find("'fortran_order': True, 'shape': (3, 2)"), std::string::npos);
  EXPECT_EQ(saved_data(), bytes_of<int>({1, 2, 3, 4, 5, 6}));
}

TEST_F(npy_save, takes_views_spans_and_expressions) {
  const auto saved = [&](const auto& e) {
    save_npy(path, e);
    return elements_of(load_npy<int, 2>(path));
  };
  EXPECT_EQ(saved(a.view(whole, slice(none, none, -2))), (std::vector<int>{3, 1, 6, 4}));
  EXPECT_EQ(saved(transpose(a).view(slice(0, 2))), (std::vector<int>{1, 4, 2, 5}));
  EXPECT_EQ(saved(broadcast_to(a.view(0), shape(2, 3))), (std::vector<int>{1, 2, 3, 1, 2, 3}));
  EXPECT_EQ(saved(a.span().with_lower_bounds(shape(-1, 5))), (std::vector<int>{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(saved(a * a), (std::vector<int>{1, 4, 9, 16, 25, 36}));
}

TEST_F(npy_save, takes_rank_zero_and_empty_arrays) {
  save_npy(path, a.view(1, 2));
  EXPECT_EQ((load_npy<int, 0>(path)()), 6);
  save_npy(path, a.view(slice(0, 0)));
  EXPECT_EQ((load_npy<int, 2>(path).shape()), shape(0, 3));
}

TEST_F(npy_save, a_failed_write_leaves_everything_as_it_was) {
  const auto large = zeros<double>(shape(1000));
  const auto save_too_much = [&] {
    const file_size_limit limit(1000);
    save_npy(path, large);
  };
  EXPECT_TRUE(fails_saying(path, "cannot write: File too large", save_too_much));
  EXPECT_EQ(files_in_folder(), 0);
  write_file(path, "earlier");
  EXPECT_TRUE(fails_saying(path, "cannot write", save_too_much));
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(npy_save, keeps_permissions_and_gives_a_new_file_the_usual_ones) {
  write_file(folder / "usual", "");
  save_npy(path, a);
  EXPECT_EQ(fs::status(path).permissions(), fs::status(folder / "usual").permissions());
  fs::permissions(path, fs::perms{0660});
  save_npy(path, a);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0660});
}

TEST_F(npy_save, refuses_a_read_only_file) {
  if (::geteuid() == 0) GTEST_SKIP() << "root may write to any file";
  write_file(path, "earlier");
  fs::permissions(path, fs::perms{0444});
  EXPECT_TRUE(fails_saying(path, "Permission denied", [&] { save_npy(path, a); }));
  EXPECT_EQ(read_file(path), "earlier");
}

TEST_F(npy_save, writes_through_symbolic_links) {
  fs::create_directory(folder / "inner");
  fs::create_symlink("../a.npy", folder / "inner/link");
  fs::create_symlink("inner/link", folder / "link");
  save_npy(folder / "link", a.view(0));  // The links dangle until now.
  EXPECT_EQ(saved_data(), bytes_of<int>({1, 2, 3}));
  save_npy(folder / "link", a.view(1));
  EXPECT_EQ(saved_data(), bytes_of<int>({4, 5, 6}));
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_TRUE(fs::is_symlink(folder / "inner/link"));
}

TEST_F(npy_save, writes_into_a_pipe) {
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  save_npy(path, a);
  std::string received(200, '\0');
  EXPECT_EQ(::read(reader, received.data(), received.size()), 128 + 24);
  ::close(reader);
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(npy_save, takes_the_longest_file_name) {
  path = folder / std::string(255, 'n');
  save_npy(path, a);
  EXPECT_EQ(saved_data(), bytes_of<int>({1, 2, 3, 4, 5, 6}));
}

TEST_F(npy_save, says_why_a_path_cannot_be_written) {
  const fs::path lost = folder / "missing/a.npy";
  EXPECT_TRUE(fails_saying(lost, "No such file or directory", [&] { save_npy(lost, a); }));
  EXPECT_TRUE(fails_saying(folder, "Is a directory", [&] { save_npy(folder, a); }));
  fs::create_symlink(path, path);
  EXPECT_TRUE(fails_saying(path, "symbolic links", [&] { save_npy(path, a); }));
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(npy_save, refuses_bfloat16_chosen_at_run_time) {
  const bfloat16 value{};
  EXPECT_TRUE(fails_saying(path, "float32", [&] { save_npy(path, {.type = dtype::bfloat16}, &value); }));
  EXPECT_EQ(files_in_folder(), 0);
}

}  // namespace
}  // namespace weft::test
