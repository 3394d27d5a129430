#include "../program.hpp"
#include "images.hpp"

namespace {

constexpr const char* help = R"(Usage: ingot_example_images [PHOTO.jpg ...]

Decodes a batch of JPEGs, resizes and normalises them, and gives each one's five likeliest classes.
The network is first fitted to pictures that the program draws, of four patterns in three colours.
With no photos it draws 48 new pictures, and the right class must come first for every one.)";

bool classify(const example::paths& paths) {
  constexpr int least_side = 200;
  const images::classifier network = images::fitted_classifier(least_side);
  const auto best =
      paths.empty() ? network.top_five(images::draw_many(1200, 48, least_side)) : network.top_five(paths);
  const std::vector<int> labels = best.indices.astype(ingot::int32).to_vector<int>();
  const std::vector<float> chances = best.values.to_vector<float>();

  const int count = static_cast<int>(best.indices.shape(0));
  int right = 0;
  for (int i = 0; i < count; ++i) {
    right += labels[5 * i] == i % images::classes ? 1 : 0;
    if (paths.empty() && i >= images::classes) continue;
    std::printf("%-14s", ((paths.empty() ? images::name_of(i) : paths[i]) + ":").c_str());
    for (int k = 5 * i; k < 5 * i + 5; ++k)
      std::printf("  %s %.1f%%", images::name_of(labels[k]).c_str(), 100 * chances[k]);
    std::puts("");
  }
  if (!paths.empty()) return ingot::all(ingot::isfinite(best.values)).item<bool>();
  std::printf("%d of %d new pictures have the right class first\n", right, count);
  return right == count;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, help, classify); }
