// `ingot solve`, run as a user runs it.
#include "support/test.hpp"

#include <nlohmann/json.hpp>

#include "ingot/npz.hpp"
#include "market/files.hpp"

namespace ingot_test {
namespace {

namespace fs = std::filesystem;
namespace sp = ig::sparse;
using nlohmann::json;
using words = std::vector<std::string>;

/// A folder of files, and runs of the command on the default device.
class workplace {
 public:
  std::string path(const std::string& name) const { return folder_.path() / name; }

  std::string matrix(const ig::array& dense, const std::string& name = "a.mtx") const {
    sp::write(path(name), sp::from_dense(dense.to(ig::cpu)));
    return path(name);
  }

  std::string text(const std::string& name, const std::string& content) const {
    std::ofstream(path(name)) << content;
    return path(name);
  }

  std::string npy(const ig::array& values) const {
    ig::save(path("b.npy"), values);
    return path("b.npy");
  }

 private:
  scratch_directory folder_;
};

program_result solve(words arguments) {
  arguments.insert(arguments.begin(), {"solve", "--device", to_string(ig::default_device())});
  return run_program("ingot", arguments);
}

/// The report of a run that must end with this status.
json report_of(words arguments, int status = 0) {
  arguments.emplace_back("--json");
  const program_result run = solve(arguments);
  EXPECT_EQ(run.status, status) << run.err;
  json report = json::parse(run.out);
  EXPECT_EQ(report["ok"], status == 0);
  EXPECT_EQ(run.err.empty(), status == 0) << run.err;
  return report;
}

ig::array exchange() { return ig::asarray({{0.0, 1.0}, {1.0, 0.0}}); }

DEVICE_SUITE(CommandSolve);

TEST_P(CommandSolve, TakesAndWritesNpzFiles) {
  const workplace here;
  const std::string a = here.path("a.npz");
  const std::string b = here.path("b.npz");
  const std::string x = here.path("x.npz");
  sp::save_npz(a, sp::from_dense(exchange()).astype(ig::float32).asformat(sp::format::coo));
  ig::save_npz(b, {{"any name", ig::asarray({3, 4})}});
  EXPECT_EQ(report_of({a, b, "-o", x})["matrix"]["stored_entries"], 2);
  EXPECT_TRUE(matches(ig::load_npz(x).at("x"), ig::asarray({4.0, 3.0})));
  report_of({a, a, "-o", x});
  EXPECT_TRUE(matches(ig::load_npz(x).at("x"), ig::eye(2)));
  ig::save_npz(b, {{"b", ig::ones({2})}, {"c", ig::ones({2})}});
  EXPECT_EQ(report_of({a, b}, 1)["error"]["kind"], "file");
  EXPECT_EQ(report_of({b}, 1)["error"]["kind"], "file");
}

TEST_P(CommandSolve, WithoutBItSolvesForOnesAndSaysHow) {
  const workplace here;
  sp::write(here.path("a.mtx.gz"), sp::poisson({9, 8}), {.symmetry = sp::file_symmetry::symmetric});
  const program_result run = solve({here.path("a.mtx.gz"), "-o", here.path("x.npy")});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.err, "");
  for (const char* part :
       {"72 x 72, real symmetric, 326 entries", "cholesky", "factor ", "|b - A x| / |b| = "}) {
    EXPECT_NE(run.out.find(part), std::string::npos) << part << " in " << run.out;
  }
  EXPECT_NE(run.out.find(" on " + to_string(ig::default_device())), std::string::npos) << run.out;
  EXPECT_TRUE(matches(ig::load(here.path("x.npy")), ig::ones({72}), {.epsilons = 100}));
}

TEST_P(CommandSolve, TakesComplexColumnsForARealMatrix) {
  const workplace here;
  const std::complex i(0.0, 1.0);
  const ig::array b = ig::asarray({{2.0 + i, 0.0 * i}, {3.0 * i, 0.0 * i}});
  report_of({here.matrix(exchange()), here.npy(b), "-o", here.path("x.MTX.gz"), "--rtol", "1e-12"});
  EXPECT_TRUE(matches(sp::read_dense(here.path("x.MTX.gz")), ig::flip(b, 0), {.epsilons = 4}));
}

TEST(CommandSolveFiles, TakesEachFormOfBAndKeepsAVectorFlat) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const auto x_for = [&](const std::string& b) {
    report_of({here.matrix(exchange()), b, "-o", here.path("x.npy")});
    return ig::load(here.path("x.npy"));
  };
  EXPECT_TRUE(has(x_for(here.npy(ig::asarray({2, 3}))), {2}, {3, 2}));
  EXPECT_TRUE(has(x_for(here.npy(ig::asarray({{2.F}, {3.F}}))), {2, 1}, {3, 2}));
  EXPECT_TRUE(
      has(x_for(here.text("b", "%%MatrixMarket matrix array real general\n2 1\n2\n3\n")), {2}, {3, 2}));
  EXPECT_TRUE(has(x_for(here.matrix(ig::asarray({{0.0}, {3.0}}), "b.mtx.gz")), {2}, {3, 0}));
  EXPECT_TRUE(
      has(x_for(here.matrix(ig::asarray({{1, 2, 0}, {3, 4, 0}}), "b.mtx")), {2, 3}, {3, 4, 0, 1, 2, 0}));
  const std::string nothing =
      here.text("empty.mtx", "%%MatrixMarket matrix coordinate real general\n0 0 0\n");
  EXPECT_EQ(report_of({nothing})["solution"]["shape"].dump(), "[0]");
}

TEST(CommandSolveFiles, ChoosesMultigridForALargeGridAndCountsIterations) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  sp::write(here.path("a.mtx"), sp::poisson({225, 225}));
  json report = report_of({here.path("a.mtx")});
  EXPECT_EQ(report["method"], "amg");
  EXPECT_EQ(report["scheme"], "cg with multigrid");
  EXPECT_GT(report["iterations"], 5);
  EXPECT_LT(report["distance_from_ones"], 1e-9);
  const std::string text = solve({here.matrix(sp::to_dense(sp::poisson({7}))), "--method", "cg"}).out;
  EXPECT_NE(text.find("iterations of cg with Jacobi"), std::string::npos) << text;
}

TEST(CommandSolveFiles, EachMethodIsUsedAndItsResidualIsTrue) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const std::string a = here.matrix(sp::to_dense(sp::poisson({7})));
  for (const char* method :
       {"lu", "cholesky", "ldl", "qr", "amg", "cg", "minres", "gmres", "bicgstab", "idr"}) {
    json report = report_of({a, "--method", method});
    EXPECT_EQ(report["method"], method);
    EXPECT_LT(report["distance_from_ones"], 1e-13);
  }
  // The best fit to 1 and 3 is 2, which misses by the square root of 2.
  json fit = report_of({here.matrix(ig::ones({2, 1})), here.npy(ig::asarray({1, 3})), "--rtol", "1e-10"});
  EXPECT_NEAR(fit["residual"].get<double>(), std::sqrt(2.0), 1e-14);
  EXPECT_NEAR(fit["relative_residual"].get<double>(), std::sqrt(0.2), 1e-14);
}

TEST(CommandSolveFiles, RtolBoundsTheTrueResidual) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  // x is some 1e10 times b, so rounding it leaves a large residual, however small the backward error.
  const std::string a = here.matrix(ig::asarray({{0.3, 0.7}, {0.3, 0.7 + 1e-10}}));
  const std::string b = here.npy(ig::asarray({0.1, 0.9}));
  const double reached = report_of({a, b, "--rtol", "1e-3"})["relative_residual"];
  ASSERT_GT(reached, 1e-10);
  json failed = report_of({a, b, "--rtol", "1e-10", "-o", here.path("x.npy")}, 1);
  EXPECT_EQ(failed["error"]["kind"], "convergence");
  EXPECT_EQ(failed["relative_residual"], reached);
  EXPECT_FALSE(fs::exists(here.path("x.npy")));
}

TEST(CommandSolveFiles, RtolAdmitsASystemThatIsNearlyConsistent) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const std::string a = here.matrix(ig::asarray({{1, -1}, {-1, 1}}));
  const std::string b = here.npy(ig::asarray({1.0, -1 + 1e-8}));
  EXPECT_EQ(report_of({a, b}, 1)["error"]["kind"], "singular");
  report_of({a, b, "--rtol", "1e-10"}, 1);
  EXPECT_LT(report_of({a, b, "--rtol", "1e-6"})["relative_residual"], 1e-6);
}

TEST(CommandSolveFiles, AFailureLeavesTheOutputAlone) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const std::string a = here.matrix(exchange());
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  const std::string x = here.text("x.npy", "old");
  const std::pair<words, std::string> failures[] = {
      {{here.path("absent.mtx")}, "file"},
      {{here.text("short.mtx", banner + "2 2 2\n1 1 1\n")}, "file"},
      {{here.text("nan.mtx", banner + "1 1 1\n1 1 nan\n")}, "value"},
      {{here.text("wide.mtx", banner + "1 2000000000 1\n1 1 1\n")}, "size"},
      {{a, here.matrix(ig::ones({3, 1}), "long.mtx")}, "shape"},
      {{a, ""}, "file"},
      {{a, "--method", "cholesky"}, "singular"},
      {{here.matrix(ig::ones({2, 2}), "flat.mtx"), here.npy(ig::asarray({1, 2}))}, "singular"}};
  for (auto [arguments, kind] : failures) {
    arguments.insert(arguments.end(), {"-o", x});
    EXPECT_EQ(report_of(arguments, 1)["error"]["kind"], kind) << arguments[0];
    EXPECT_EQ(read_file(x), "old");
  }
}

TEST(CommandSolveFiles, TheOutputIsCheckedBeforeAnythingIsRead) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const std::string a = here.text("a.mtx", "not a matrix");
  fs::create_directory(here.path("folder.npy"));
  const std::pair<std::string, std::string> outputs[] = {{here.path("x.txt"), "must end in"},
                                                         {"", "must end in"},
                                                         {here.path("absent/x.npy"), "cannot write"},
                                                         {here.path("folder.npy"), "cannot write"},
                                                         {here.path("./a.mtx"), "one of the inputs"}};
  for (const auto& [output, mention] : outputs) {
    const std::string message = report_of({a, "-o", output}, 1)["error"]["message"];
    EXPECT_NE(message.find(mention), std::string::npos) << message;
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(here.path("")), {}), 2);
}

TEST(CommandSolveFiles, JsonSurvivesAnyNameAndBadArguments) {
  const ig::device_scope scope(ig::cpu);
  const workplace here;
  const std::string odd = here.matrix(exchange(), "\"a\\\n{}\xc3\xa9.mtx");
  EXPECT_EQ(report_of({odd})["matrix"]["file"], odd);
  report_of({here.matrix(exchange(), "\xff.mtx")});
  report_of({here.path("\xfe\".mtx")}, 1);
  for (const words& mistake : {words{},
                               {odd, "--method", "guess"},
                               {odd, "--rtol", "0"},
                               {odd, "--rtol", "nan"},
                               {odd, "--rtol", "small"},
                               {odd, "--rtol", ""},
                               {odd, odd, odd}}) {
    EXPECT_EQ(report_of(mistake, 2)["error"]["kind"], "usage");
  }
}

TEST(CommandSolveFiles, ASmallSystemStaysOnTheCpuUnlessADeviceIsNamed) {
  const workplace here;
  const words arguments{"solve", here.matrix(exchange()), "--json"};
  EXPECT_EQ(json::parse(run_program("ingot", arguments, {"INGOT_DEVICE="}).out)["device"], "cpu");
  EXPECT_EQ(json::parse(run_program("ingot", arguments, {"INGOT_DEVICE=gpu:99"}).out)["error"]["kind"],
            "device");
}

TEST(CommandSolveFiles, ReportsThePublicMatricesFacts) {
  const ig::device_scope scope(ig::cpu);
  const auto table = test_data("matrices/FACTS.tsv");
  if (!table) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
  for (const auto& facts : read_table(*table)) {
    SCOPED_TRACE(facts.at("file"));
    json report = report_of({table->parent_path() / facts.at("file"), "--rtol", "1e-9"});
    for (const char* count : {"rows", "cols", "stored_entries", "nonzero_entries"}) {
      EXPECT_EQ(report["matrix"][count].dump(), facts.at(count));
    }
    EXPECT_NEAR(report["matrix"]["frobenius_norm"].get<double>() / std::stod(facts.at("frobenius_norm")), 1,
                1e-13);
  }
}

}  // namespace
}  // namespace ingot_test
