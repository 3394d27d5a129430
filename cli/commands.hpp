#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "ingot/device.hpp"
#include "steps.hpp"

namespace ingot::cli {

/// The device's name, instruction set, processors and memory, on one line.
std::string describe(device where);

/// Lists the devices and the modules, and why any is missing.
void print_info(std::ostream& out);

/// Runs the steps on a device. True if every check passed; a step that throws ingot::error has failed.
bool run_demo(std::span<const step> steps, device where, std::ostream& out);

}  // namespace ingot::cli
