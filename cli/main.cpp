#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "commands.hpp"
#include "image.hpp"
#include "image_options.hpp"
#include "ingot/diagnostics.hpp"
#include "option_kinds.hpp"
#include "solve.hpp"

namespace ingot::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

std::vector<std::string> step_names() {
  std::vector<std::string> names;
  for (const step& known : demo_steps) names.emplace_back(known.name);
  return names;
}

std::vector<step> steps_named(const std::vector<std::string>& names) {
  std::vector<step> chosen;
  for (const step& known : demo_steps) {
    if (names.empty() || std::count(names.begin(), names.end(), known.name) > 0) chosen.push_back(known);
  }
  return chosen;
}

CLI::App* add_solve(CLI::App& app, solve_request& request) {
  CLI::App* solve =
      app.add_subcommand("solve", "Solve a sparse system A x = b, or its least-squares problem");
  solve->add_option("A", request.matrix_path, "A Matrix Market file, plain or gzip, or SciPy's sparse .npz")
      ->required();
  add_text(*solve, "b", request.rhs_path,
           "One right side or several, as Matrix Market, .npy or .npz; A times ones by default");
  add_text(*solve, "-o,--output", request.output_path,
           "Where to write x: a .npy, .npz, .mtx or .mtx.gz file");
  solve->add_option("--method", request.method, "By default, the one that suits A")
      ->transform(CLI::IsMember(sparse::method_names(), CLI::ignore_case));
  add_text(*solve, "--device", request.device,
           "cpu, gpu or gpu:N; by default a GPU, if A is large enough to gain");
  solve->add_option_function<double>(
      "--rtol",
      [&request](double rtol) {
        if (!(rtol > 0 && rtol < 1)) throw CLI::ValidationError("--rtol", "it must be between 0 and 1");
        request.rtol = rtol;
      },
      "Fail unless |b - A x| <= rtol |b|, or for least squares the backward error is within rtol");
  solve->add_flag("--json", request.json, "Print one JSON object, even on failure");
  solve->footer(
      "Examples:\n"
      "  ingot solve A.mtx.gz\n"
      "  ingot solve A.mtx b.npy -o x.npy --rtol 1e-10");
  return solve;
}

int run(int argc, char** argv) {
  CLI::App app("Ingot: arrays on the GPU and the CPU", "ingot");
  app.set_version_flag("--version", std::string("ingot ") + version());
  app.require_subcommand(0, 1);
  app.footer(
      "Each subcommand has its own --help.\n"
      "INGOT_DEVICE=cpu, gpu or gpu:N sets the default device, and INGOT_TRACE=1 prints each launch.\n"
      "The exit status is 0 on success, 1 on failure and 2 for bad arguments.");

  CLI::App* info = app.add_subcommand("info", "List devices and modules, and why any is missing");
  info->footer("A module is one area's back end for one device. A missing GPU or module is not an error.");

  std::string device_name;
  std::vector<std::string> names;
  CLI::App* demo = app.add_subcommand("demo", "Run timed and checked examples on the best device");
  const CLI::Option* device_option =
      demo->add_option("--device", device_name, "cpu, gpu or gpu:N; by default the first GPU, if any");
  demo->add_option("steps", names, "The steps to run; all by default")->check(CLI::IsMember(step_names()));
  demo->footer(
      "Examples:\n"
      "  ingot demo\n"
      "  ingot demo --device cpu solvers pressure");

  solve_request request;
  const CLI::App* solve = add_solve(app, request);
  image_request pictures;
  const CLI::App* images = add_image(app, pictures);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& mistake) {
    if (app.exit(mistake) == 0) return 0;
    // Parsing may have stopped before it reached the flag.
    const bool wants_json = std::count(argv, argv + argc, std::string_view("--json")) > 0;
    if (*images && wants_json) print_json({.failure = failure{"usage", mistake.what()}}, std::cout);
    if (*solve && wants_json) {
      solve_outcome outcome;
      outcome.failure = {"usage", mistake.what()};
      print_json(request, outcome, std::cout);
    }
    return usage_status;
  }

  if (*info) {
    print_info(std::cout);
    return 0;
  }
  if (*demo) {
    const device where = *device_option ? device(device_name) : default_device();
    return run_demo(steps_named(names), where, std::cout) ? 0 : failure_status;
  }
  if (*solve) {
    const std::optional<failure> failed = run_solve(request, std::cout);
    if (failed) std::cerr << "ingot: " << failed->message << '\n';
    return failed ? failure_status : 0;
  }
  if (*images) return run_image(pictures, std::cout, std::cerr) ? 0 : failure_status;
  std::cerr << app.help();
  return usage_status;
}

}  // namespace
}  // namespace ingot::cli

int main(int argc, char** argv) {
  try {
    const int status = ingot::cli::run(argc, argv);
    if (std::cout.flush()) return status;
    std::cerr << "ingot: cannot write to standard output\n";
  } catch (const std::exception& failure) {
    std::cerr << "ingot: " << failure.what() << '\n';
  }
  return ingot::cli::failure_status;
}
