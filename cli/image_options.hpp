#pragma once

#include "image.hpp"
#include "option_kinds.hpp"

// The arguments of `ingot image`.
namespace ingot::cli {

template <class Extent>
void add_extent(CLI::App& group, const char* name, Extent& extent, const char* help) {
  const auto parse = [&extent, name](const std::string& text) {
    const std::vector<int> sides = numbers_in(text, "x", name, "WIDTHxHEIGHT");
    if (sides[0] == 0 && sides[1] == 0) throw CLI::ValidationError(name, "it has no side");
    extent = image::extent{sides[0], sides[1]};
  };
  group.add_option_function<std::string>(name, parse, help)->type_name("WxH");
}

inline void add_conversion_options(CLI::App& group, image_request& request) {
  using enum image::interpolation;
  add_text(group, "--to", request.extension,
           "The type of the files in an output folder; by default each input's")
      ->transform(CLI::IsMember({"jpg", "jpeg", "jp2", "j2k", "npy"}, CLI::ignore_case));
  add_choice(group, "--format", request.reading.format,
             {{"grey", image::pixel_format::grey},
              {"rgb", image::pixel_format::rgb},
              {"rgba", image::pixel_format::rgba}},
             "Convert to these 8-bit channels");
  group.add_option("--scale-down", request.reading.scale_down,
                   "Decode at 1/2, 1/4, 1/8 ... of the size, which is fast");
  const auto parse_crop = [&request](const std::string& text) {
    const std::vector<int> numbers = numbers_in(text, "x++", "--crop", "WIDTHxHEIGHT+LEFT+TOP");
    request.reading.crop = image::region{numbers[2], numbers[3], numbers[0], numbers[1]};
  };
  group.add_option_function<std::string>("--crop", parse_crop, "Keep this part, after --scale-down")
      ->type_name("WxH+X+Y");
  add_extent(group, "--resize", request.size,
             "The new size, after --crop; leave out a side to keep the shape");
  add_choice(group, "--filter", request.resizing.method,
             {{"nearest", nearest}, {"bilinear", bilinear}, {"bicubic", bicubic}},
             "How to resize; bilinear by default");
  group.add_flag_callback(
      "--no-antialias", [&request] { request.resizing.antialias = false; },
      "Do not widen the filter when shrinking");
  for (const char* name : {"--filter", "--no-antialias"}) group.get_option(name)->needs("--resize");
  group.add_option("--max-pixels", request.reading.max_pixels, "Refuse a larger picture")
      ->capture_default_str();
  add_text(group, "--device", request.device,
           "cpu, gpu or gpu:N; by default a GPU, if there is enough work to gain");
}

inline void add_jpeg_options(CLI::App& group, image::jpeg_options& options) {
  using enum image::subsampling;
  group.add_option("--quality", options.quality, "From 1 to 100, on libjpeg's scale")
      ->check(CLI::Range(1, 100).description(""))
      ->capture_default_str();
  add_choice(group, "--subsampling", options.subsampling,
             {{"444", s444}, {"422", s422}, {"420", s420}, {"440", s440}, {"411", s411}},
             "Of colour; 420 by default");
  group.add_flag("--optimize", options.optimize, "Fit the Huffman tables to each image");
  group.add_flag("--progressive", options.progressive, "Write progressive files");
  group.add_option("--restart-interval", options.restart_interval, "Coded units between restart markers");
}

inline void add_jpeg2000_options(CLI::App& group, image::jpeg2000_options& options) {
  std::map<std::string, image::progression> orders;
  for (const char* name : progression_names)
    orders.emplace(name, static_cast<image::progression>(orders.size()));
  group.add_option("--ratio", options.ratio, "The raw size over the file's; lossless by default");
  group.add_option("--layers", options.layers, "Quality layers, from 1 to 100")
      ->check(CLI::Range(1, 100).description(""))
      ->capture_default_str();
  group.add_option("--levels", options.levels, "Wavelet levels; 5 by default");
  add_choice(group, "--progression", options.progression, orders, "The order of packets; lrcp by default");
  add_extent(group, "--code-block", options.code_block, "64x64 by default");
  add_extent(group, "--precinct", options.precinct, "By default one in each resolution");
}

inline CLI::App* add_image(CLI::App& app, image_request& request) {
  CLI::App* command = app.add_subcommand("image", "Describe, convert or resize JPEG and JPEG 2000 files");
  command->add_option("IN", request.inputs, "Files, or folders of them")->required();
  add_text(*command, "-o,--output", request.output,
           "A .jpg, .jp2, .j2k or .npy file, or a folder; without it, the inputs are described");
  command->add_flag("--json", request.json, "Print one JSON object, even on failure");
  command->footer(
      "Examples:\n"
      "  ingot image photos\n"
      "  ingot image scan.jp2 -o scan.npy\n"
      "  ingot image photos -o small --to jpg --resize 320x --quality 80");
  CLI::App* conversion = command->add_option_group("Conversion");
  CLI::App* jpeg = command->add_option_group("Writing JPEG");
  CLI::App* jpeg2000 = command->add_option_group("Writing JPEG 2000");
  add_conversion_options(*conversion, request);
  add_jpeg_options(*jpeg, request.writing.jpeg);
  add_jpeg2000_options(*jpeg2000, request.writing.jpeg2000);
  command->callback([=, &request] {
    request.jpeg_option = first_given(*jpeg);
    request.jpeg2000_option = first_given(*jpeg2000);
    for (const auto& given : {first_given(*conversion), request.jpeg_option, request.jpeg2000_option}) {
      if (given && !request.output) throw CLI::RequiresError(*given, "--output");
    }
  });
  return command;
}

}  // namespace ingot::cli
