#pragma once

// What every test file includes. It is precompiled.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <fstream>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "ingot/ingot.hpp"
#include "support/compare.hpp"
#include "support/concurrency.hpp"
#include "support/fixture.hpp"
#include "support/harness.hpp"
#include "support/host_array.hpp"
#include "support/layout.hpp"
#include "support/samples.hpp"
#include "support/system.hpp"
#include "support/work_meter.hpp"
