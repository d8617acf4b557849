// Files written by NumPy, and damaged ones, against the table that comes with them.
#include <complex>
#include <numeric>
#include <sstream>

#include "files.hpp"

namespace weft::test {
namespace {

struct table_row {
  std::string file, descr, extents, sum, second_element, cause;
};

table_row parse_row(const std::string& line) {
  std::istringstream fields(line);
  table_row row;
  for (std::string* field :
       {&row.file, &row.descr, &row.extents, &row.sum, &row.second_element, &row.cause}) {
    std::getline(fields, *field, '\t');
  }
  return row;
}

// Reads "True", "7.5" and "(2+4j)".
std::complex<double> python_number(const std::string& text) {
  if (text == "True") return 1;
  if (text[0] != '(') return std::stod(text);
  std::size_t length = 0;
  const double real_part = std::stod(text.substr(1), &length);
  return {real_part, std::stod(text.substr(1 + length))};
}

std::vector<index_t> python_tuple(const std::string& text) {
  std::istringstream stream(text);
  std::vector<index_t> extents;
  char punctuation = 0;
  for (index_t extent = 0; stream >> punctuation >> extent;) extents.push_back(extent);
  return extents;
}

std::vector<std::complex<double>> load_as_stored(const npy_reader& reader) {
  return visit_dtype(reader.info().type, [&]<class T>(std::type_identity<T>) {
    std::vector<std::complex<double>> values;
    for (const T& element : reader.load_padded<T>()) values.push_back(cast<complex<double>>(element));
    return values;
  });
}

void check_readable(const std::string& path, const table_row& row) {
  const npy_reader reader(path);
  const array_info& info = reader.info();
  EXPECT_EQ("biufc"[static_cast<int>(dtype_kind_of(info.type))], row.descr[1]);
  EXPECT_EQ(dtype_bytes(info.type), std::stoul(row.descr.substr(2)));
  EXPECT_EQ(std::vector(info.shape.begin(), info.shape.begin() + info.rank), python_tuple(row.extents));
  const std::vector<std::complex<double>> values = load_as_stored(reader);
  EXPECT_EQ(std::accumulate(values.begin(), values.end(), std::complex<double>()), python_number(row.sum));
  if (!row.second_element.empty()) {
    EXPECT_EQ(values.at(1), python_number(row.second_element));
  }
}

TEST(npy_reference, every_file_gives_what_the_table_says) {
  const std::filesystem::path folder = WEFT_SHARED_DIR "/npy";
  std::ifstream table(folder / "expected.tsv");
  std::string line;
  if (!std::getline(table, line)) GTEST_SKIP() << "no reference files in " << folder;
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    const table_row row = parse_row(line);
    const std::string path = folder / row.file;
    SCOPED_TRACE(row.file);
    if (row.cause.empty()) {
      check_readable(path, row);
    } else {
      EXPECT_TRUE(fails_saying(path, row.cause, [&] { load_npy<double, 2>(path); }));
    }
  }
  EXPECT_GT(rows, 0);
}

}  // namespace
}  // namespace weft::test
