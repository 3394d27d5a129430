#include <filesystem>
#include <ingot/npz.hpp>
#include <iterator>
#include <sstream>

#include "fuzz/target.hpp"

namespace ingot_test::fuzz {
namespace {

namespace sparse = ig::sparse;

constexpr std::int64_t most_unlisted = 1 << 12;

void require_sound(const sparse::matrix& a) {
  if (a.rows() > 4 * most_unlisted) return;
  const auto parts = sparse::csr_parts(a.asformat(sparse::format::csr));
  const auto offsets = parts.offsets.to_vector<std::int64_t>();
  const auto columns = parts.indices.to_vector<std::int64_t>();
  require(std::ssize(offsets) == a.rows() + 1 && offsets.front() == 0 && std::ranges::is_sorted(offsets) &&
              offsets.back() == std::ssize(columns),
          "the rows share out the entries");
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    std::int64_t last = -1;
    for (std::int64_t entry = offsets[row]; entry < offsets[row + 1]; last = columns[entry++])
      require(columns[entry] > last && columns[entry] < a.cols(), "columns rise, inside the matrix");
  }
}

std::vector<std::string> market_seeds() {
  const std::string banner = "%%MatrixMarket matrix ";
  return {banner + "coordinate real general\n% a note\n3 4 3\n1 1 1.5\n3 4 -2e3\n1 1 0.25\n",
          banner + "coordinate complex hermitian\r\n2 2 2\r\n1 1 1 0\r\n2 1 3 -4\r\n",
          banner + "coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
          banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
          banner + "array real general\n2 1\ninf\n1.0D+01\n",
          bytes_from([](auto& path) { sparse::write(path, sparse::poisson({3})); }, "seed.gz")};
}

bool read_market(std::string_view bytes) {
  const std::string path = file_of(bytes);
  const sparse::read_options options{.max_unlisted = most_unlisted};
  const auto a = unless_refused({ig::error_code::file}, [&] { return sparse::read(path, options); });
  const auto x = unless_refused({ig::error_code::file}, [&] { return sparse::read_dense(path, options); });
  if (!a) return false;
  require_sound(*a);
  const sparse::file_header header = sparse::read_header(path);
  require(a->shape() == ig::dims{header.rows, header.cols}, "the header gives the shape");
  require(!x || x->shape() == a->shape(), "both readers find one shape");
  return true;
}

/// Checksums would stop nearly every change to an archive, so the input is a recipe for one: the format, and
/// then a line for each member with its name, the number of its type, its count of rows or 0, and its values.
ig::named_arrays members_from(std::string_view recipe) {
  constexpr ig::dtype types[] = {ig::int32, ig::int64, ig::uint64, ig::int8, ig::float64, ig::boolean};
  std::istringstream lines{std::string(recipe)};
  std::string line;
  std::getline(lines, line);
  ig::named_arrays members{{"format", ig::asarray(std::vector<std::uint8_t>(line.begin(), line.end()))}};
  while (std::getline(lines, line)) {
    std::istringstream words(line);
    std::string name;
    std::size_t type = 0;
    std::int64_t rows = 0;
    words >> name >> type >> rows;
    const std::vector<std::int64_t> values(std::istream_iterator<std::int64_t>(words), {});
    ig::array member = ig::asarray(values).astype(types[type % std::size(types)]);
    if (rows > 0 && rows <= member.size() && member.size() % rows == 0)
      member = ig::reshape(member, {rows, -1});
    if (name == "blocks" && member.ndim() == 2) members["data"] = ig::expand_dims(member, 1);
    for (const char* known : {"shape", "data", "indptr", "indices", "row", "col", "coords", "offsets"}) {
      if (name == known) members[name] = member;
    }
  }
  return members;
}

std::vector<std::string> archive_seeds() {
  return {"csr\nshape 1 0 2 4\nindptr 0 0 0 2 3\nindices 0 0 3 1 2\ndata 4 0 5 6 7\n",
          "csc\nshape 1 0 4 2\nindptr 1 0 0 2 2\nindices 1 0 1 1 0\ndata 5 0 1 1 1\n",
          "coo\nshape 0 0 3 3\nrow 3 0 2 0\ncol 2 0 1 1\ndata 0 0 5 6\n",
          "coo\nshape 1 0 3 3\ncoords 1 2 2 0 1 1\ndata 4 0 5 6\n",
          "bsr\nshape 1 0 2 4\nindptr 0 0 0 1 2\nindices 0 0 1 0\nblocks 4 2 1 2 3 4\n",
          "dia\nshape 1 0 3 3\noffsets 0 0 1 -1\ndata 4 2 1 2 3 4 5 6\n"};
}

bool read_archive(std::string_view recipe) {
  const std::string path = scratch_path("matrix.npz");
  std::filesystem::remove(path);
  ig::save_npz(path, members_from(recipe), {.wait_for_disk = false});
  const auto a = unless_refused({ig::error_code::file},
                                [&] { return sparse::load_npz(path, {.max_unlisted = most_unlisted}); });
  if (a) require_sound(*a);
  return a.has_value();
}

}  // namespace

std::vector<target> matrix_targets() {
  return {{"market", market_seeds, read_market}, {"sparse_npz", archive_seeds, read_archive}};
}

}  // namespace ingot_test::fuzz
