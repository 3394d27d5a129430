#include "tensor/expression.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"

namespace ingot {
namespace {

void append_modes(std::string& text, const dims& modes) {
  for (int i = 0; i < modes.size(); ++i) {
    if (modes[i] < ellipsis_mode)
      detail::fail<value_error>("einsum", "mode {} of {} is negative", modes[i], modes);
    if (i > 0) text += ' ';
    text += modes[i] == ellipsis_mode ? "..." : std::to_string(modes[i]);
  }
}

}  // namespace

einsum_expression einsum_expression::implicit(const std::vector<dims>& operands) {
  if (operands.empty()) detail::fail<value_error>("einsum", "it needs the modes of at least one operand");
  einsum_expression expression("");
  expression.has_modes_ = true;
  for (const dims& modes : operands) {
    append_modes(expression.text_, modes);
    expression.text_ += ',';
  }
  expression.text_.pop_back();
  return expression;
}

einsum_expression::einsum_expression(const std::vector<dims>& operands, const dims& result)
    : einsum_expression(implicit(operands)) {
  text_ += "->";
  append_modes(text_, result);
}

}  // namespace ingot

namespace ingot::detail::tensor {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The first character, with all its bytes if it is UTF-8.
std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < std::min<std::size_t>(text.size(), 4) && (text[size] & 0xc0) == 0x80) ++size;
  return text.substr(0, size);
}

class parser {
 public:
  explicit parser(const einsum_expression& expression) : expression_(expression), rest_(expression.text()) {}

  syntax read() {
    syntax parts;
    do {
      if (parts.operands.size() == max_einsum_operands)
        refuse(fmt::format("it takes at most {} operands", max_einsum_operands));
      parts.operands.push_back(read_term());
    } while (take(","));
    if (take("->")) parts.result = read_term();
    if (!rest_.empty()) refuse(fault());
    return parts;
  }

 private:
  std::size_t position() const { return expression_.text().size() - rest_.size(); }

  bool take(std::string_view mark) {
    const bool found = rest_.starts_with(mark);
    if (found) rest_.remove_prefix(mark.size());
    return found;
  }

  std::optional<token> take_label() {
    token label{0, position()};
    if (expression_.has_modes()) {
      if (rest_.starts_with('-')) return std::nullopt;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), label.name).ptr;
      rest_.remove_prefix(end - rest_.data());
    } else if (!rest_.empty() && is_letter(rest_[0])) {
      label.name = static_cast<unsigned char>(rest_[0]);
      rest_.remove_prefix(1);
    }
    return position() > label.position ? std::optional(label) : std::nullopt;
  }

  term read_term() {
    while (take(" ")) {
    }
    term found{position()};
    for (;;) {
      if (found.ellipsis && rest_.starts_with("...")) refuse("a term has a second ellipsis");
      if (take("...")) {
        found.ellipsis = found.labels.size();
      } else if (const std::optional<token> label = take_label()) {
        found.labels.push_back(*label);
        if (found.labels.size() > max_rank) refuse(fmt::format("a term has more than {} labels", max_rank));
      } else if (!take(" ")) {
        return found;
      }
    }
  }

  /// What is wrong with the text that is left.
  std::string fault() const {
    if (rest_.starts_with("->")) return "there is a second \"->\"";
    switch (rest_[0]) {
      case ',': return "the result has a comma";
      case '.': return "a dot is not part of \"...\"";
      case '-':
      case '>': return fmt::format("'{}' is not part of \"->\"", rest_[0]);
      default: return fmt::format("{:?} is not a label; those are a to z and A to Z", first_character(rest_));
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail<value_error>("einsum", "{}{}", cause, point_at(expression_, position()));
  }

  const einsum_expression& expression_;
  std::string_view rest_;
};

}  // namespace

syntax parse(const einsum_expression& expression) { return parser(expression).read(); }

std::string point_at(const einsum_expression& expression, std::size_t position) {
  constexpr std::size_t reach = 40;
  const std::string_view text = expression.text();
  const std::size_t first = position - std::min(position, reach);
  const std::string_view lead = first > 0 ? "  (cut) " : "  ";
  // Whatever needs an escape is itself a fault, so all that comes before the mark is one column a byte.
  return fmt::format(", at position {} of\n{}{:?}{}\n{:>{}}", position, lead, text.substr(first, 2 * reach),
                     first + 2 * reach < text.size() ? " (cut)" : "", '^',
                     lead.size() + position - first + 2);
}

std::string describe(const einsum_expression& expression, const token& label) {
  if (expression.has_modes()) return fmt::format("mode {}", label.name);
  return fmt::format("label '{}'", static_cast<char>(label.name));
}

}  // namespace ingot::detail::tensor
