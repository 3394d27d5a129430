// Run by mpirun. It initialises MPI itself, where the example leaves that to Ingot.
#include <ingot/mpi.hpp>

#include "grids.hpp"

namespace ingot_test::distributed {
namespace {

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

}  // namespace

std::vector<dist::grid> grids() {
  std::vector<dist::grid> all;
  for (int rows = 1; rows <= world_size(); ++rows) {
    if (world_size() % rows == 0) all.push_back(dist::mpi_grid(MPI_COMM_WORLD, {.rows = rows}));
  }
  all.push_back(dist::mpi_grid(MPI_COMM_WORLD, {.mapping = dist::mapping::column_major}));
  return all;
}

namespace {

using ig::array;

/// The call fails here, and with the words that it has on rank 0.
testing::AssertionResult fails_alike(ig::error_code code, std::string_view mention,
                                     const std::function<void()>& call) {
  const auto outcome = ig::attempt(call);
  const std::string own = outcome ? "no error" : outcome.error().what();
  std::string first = own;
  first.resize(1000);
  MPI_Bcast(first.data(), 1000, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (!outcome && outcome.error().code() == code && own.find(mention) != std::string::npos &&
      first.starts_with(own + '\0'))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << own;
}

DEVICE_SUITE(RankGrid);

TEST_P(RankGrid, ShapesAndMappings) {
  const dist::grid usual = dist::mpi_grid();
  EXPECT_EQ(usual.rows() * usual.columns(), world_size());
  EXPECT_EQ(usual.rows(), world_size() == 4 ? 2 : usual.rows());
  EXPECT_EQ(dist::mpi_grid(MPI_COMM_WORLD, {.columns = 1}).rows(), world_size());
  for (const auto order : {dist::mapping::row_major, dist::mapping::column_major}) {
    const dist::grid over = dist::mpi_grid(MPI_COMM_WORLD, {.mapping = order});
    const auto own =
        dist::zeros({over.rows(), over.columns()}, ig::float32, over, {.block = 1}).local().at(0);
    const int row = own.rows.item<int>();
    const int column = own.columns.item<int>();
    EXPECT_EQ(over.rank(),
              order == dist::mapping::row_major ? row * over.columns() + column : column * over.rows() + row);
  }
  EXPECT_FAILS(value, "do not fill", dist::mpi_grid(MPI_COMM_WORLD, {.rows = world_size() + 1}));
  EXPECT_FAILS(value, "do not fill", dist::mpi_grid(MPI_COMM_WORLD, {.columns = world_size() + 1}));
  EXPECT_FAILS(value, "communicator", dist::mpi_grid(MPI_COMM_NULL));
}

TEST_P(RankGrid, OnlyTheRootNeedsTheArray) {
  const dist::grid over = dist::mpi_grid();
  const int last = world_size() - 1;
  // More than one panel of columns.
  const array values = ig::reshape(ig::arange(1500 * 1500, ig::float32), {1500, 1500});
  const auto a = dist::scatter(over.rank() == last ? values : array(), over, {.root = last});
  const array back = dist::gather(dist::copy(a, {.block = 50}), {.root = 0, .device = values.device()});
  EXPECT_TRUE(over.rank() == 0 ? ig::all(back == values).item<bool>() : back.size() == 0);
}

TEST_P(RankGrid, CopiesCrossTheEdgesOfLongBlocks) {
  const array values = ig::reshape(ig::arange(2600 * 2300, ig::float32, ig::cpu), {2600, 2300});
  const ig::slice down(1099, 2599);
  const ig::slice across(7, 2290);
  for (const dist::grid& over : grids()) {
    const auto a = dist::scatter(values, over, {.block = {1100, 1025}, .root = 0});
    const auto b = dist::copy(a(down, across), {.block = {1030, 40}});
    EXPECT_TRUE(ig::all(on_host(b) == values(down, across)).item<bool>()) << label(over);
  }
}

TEST_P(RankGrid, AShareOfOverTwoGibibytesCanBeRead) {
  if (world_size() != 2 || on_gpu()) GTEST_SKIP() << "once is enough";
  const auto number = [](const array& i, const array& j) { return 128 * i + j; };
  const std::int64_t tall = 2'100'000;
  for (const ig::dims& block : {ig::dims{128, 128}, ig::dims{tall, 128}}) {
    const auto a = dist::from_function({tall, 128}, ig::float64, dist::mpi_grid(), number, {block});
    EXPECT_TRUE(ig::all(on_host(a(ig::slice(), ig::slice(127, 128))) ==
                        number(ig::reshape(ig::arange(tall), {-1, 1}), ig::full({}, 127)))
                    .item<bool>());
    EXPECT_EQ(on_host(a(ig::slice(tall - 1, tall), ig::slice(127, 128))).item<double>(), 128.0 * tall - 1);
  }
}

TEST_P(RankGrid, GroupsOfRanksWorkApart) {
  const int group = dist::mpi_grid().rank() % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, group, 0, &half);
  const dist::grid over = dist::mpi_grid(half);
  MPI_Comm_free(&half);
  const std::int64_t n = 5 + group;
  const auto x =
      dist::solve(dist::scatter(2 * ig::eye(n), over, {.block = 2}), dist::scatter(ig::ones({n}), over));
  EXPECT_TRUE(holds(dist::gather(x), numbers(n, 0.5)));
}

TEST_P(RankGrid, OneRanksMistakeIsEveryRanksError) {
  if (world_size() == 1) GTEST_SKIP() << "it needs two ranks";
  using enum ig::error_code;
  const dist::grid over = dist::mpi_grid();
  const bool is_odd = over.rank() == world_size() - 1;
  const std::string culprit = "rank " + std::to_string(world_size() - 1);
  const auto a = dist::scatter(ig::eye(6), over, {.block = 1});
  EXPECT_TRUE(fails_alike(shape, "(4, 5)", [&] { dist::scatter(ig::ones({4, is_odd ? 5 : 4}), over); }));
  EXPECT_TRUE(
      fails_alike(shape, "float32", [&] { dist::zeros({4}, is_odd ? ig::float32 : ig::float64, over); }));
  EXPECT_TRUE(
      fails_alike(value, culprit, [&] { dist::scatter(ig::ones({4}), over, {.block = is_odd ? -1 : 2}); }));
  EXPECT_TRUE(fails_alike(value, culprit, [&] { dist::scatter(is_odd ? array() : ig::ones({4}), over); }));
  EXPECT_TRUE(fails_alike(shape, "root 1", [&] { dist::gather(a, {.root = is_odd ? 1 : 0}); }));
  EXPECT_TRUE(fails_alike(shape, culprit, [&] { dist::lu_factor(is_odd ? a(ig::slice(3)) : a); }));
  EXPECT_TRUE(fails_alike(shape, "eigvalsh", [&] { is_odd ? dist::eigvalsh(a) : dist::gather(a); }));
  EXPECT_TRUE(fails_alike(shape, "by columns", [&] {
    dist::mpi_grid(MPI_COMM_WORLD,
                   {.mapping = is_odd ? dist::mapping::column_major : dist::mapping::row_major});
  }));
  EXPECT_TRUE(fails_alike(value, "no entries", [&] {
    dist::from_function({8, 8}, ig::float64, over,
                        [&](const array& i, const array& j) {
                          return is_odd ? throw std::runtime_error("no entries") : i + j;
                        },
                        {.block = 1});
  }));
  const auto zero = dist::zeros({6, 6}, ig::float64, over, {.block = 1});
  const dist::lu_factorization both[] = {dist::lu_factor(a), dist::lu_factor(zero)};
  EXPECT_TRUE(fails_alike(shape, "ranks differ", [&] { both[is_odd].solve(a); }));
  EXPECT_TRUE(fails_alike(shape, "ranks differ", [&] { dist::solve(is_odd ? zero : a, a); }));
  EXPECT_TRUE(fails_alike(size, "more ranks", [&] { dist::zeros({1 << 20, 1 << 20}, ig::float64, over); }));
  EXPECT_TRUE(matches(dist::gather(a), ig::eye(6)));
}

TEST_P(RankGrid, TheSequentialSparseSolverKeepsItsStubsOfMpiToItself) {
  const dist::grid over = dist::mpi_grid();
  const ig::device_scope on_cpu(ig::cpu);
  const auto indefinite =
      ig::sparse::poisson({20 + over.rank(), 20}) - 0.7 * ig::sparse::identity((20 + over.rank()) * 20L);
  const array ones = ig::ones({indefinite.rows()});
  const auto solved =
      ig::sparse::solve(indefinite, ig::matmul(indefinite, ones), {.method = ig::sparse::method::ldl});
  EXPECT_LT(ig::max(ig::abs(solved.x - 1)).item<double>(), 1e-9);
  const auto x =
      dist::solve(dist::scatter(4 * ig::eye(7), over, {.block = 2}), dist::scatter(ig::ones({7}), over));
  EXPECT_TRUE(holds(dist::gather(x), numbers(7, 0.25)));
}

}  // namespace
}  // namespace ingot_test::distributed

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  // These outlive MPI.
  const auto over = ingot::distributed::mpi_grid();
  const ingot::distributed::sparse_matrix a(
      ingot::sparse::diags({1, ingot_test::distributed::world_size()}, {ingot::asarray(1.0)}, {over.rank()}),
      over);
  if (over.rank() != 0) GTEST_FLAG_SET(brief, true);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
