#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "commands.hpp"
#include "ingot/diagnostics.hpp"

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

int run(int argc, char** argv) {
  CLI::App app("Ingot: arrays on the GPU and the CPU", "ingot");
  app.set_version_flag("--version", std::string("ingot ") + version());
  app.require_subcommand(0, 1);

  const CLI::App* info = app.add_subcommand("info", "List devices and modules, and why any is missing");

  std::string device_name;
  std::vector<std::string> names;
  CLI::App* demo = app.add_subcommand("demo", "Run timed and checked examples on the best device");
  const CLI::Option* device_option = demo->add_option("--device", device_name, "cpu, gpu or gpu:N");
  demo->add_option("steps", names, "The steps to run; all by default")->check(CLI::IsMember(step_names()));

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& mistake) {
    return app.exit(mistake) == 0 ? 0 : usage_status;
  }

  if (*info) {
    print_info(std::cout);
    return 0;
  }
  if (*demo) {
    const device where = *device_option ? device(device_name) : default_device();
    return run_demo(steps_named(names), where, std::cout) ? 0 : failure_status;
  }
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
