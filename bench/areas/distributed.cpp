#include "bench/harness/distributed_work.hpp"

namespace bench::spread {
namespace {

dist::grid devices() { return dist::grid(std::vector(gpus, ig::default_device())); }

figure on_devices(const std::string& name) { return time_dense(devices(), name, seconds_of); }

const case_family on_gpus("spread.gpus.", on_devices);
const cases on_cpus{{"D.cpus.lu", [] { return on_devices("lu.float64.4096.256"); }}};

}  // namespace
}  // namespace bench::spread
