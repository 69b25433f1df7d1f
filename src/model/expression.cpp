#include "model/expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numbers>

#include "model/require.h"

namespace octomd {
namespace {

/// By recursive descent. Each function returns the index of a node.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view expression, int input_count)
      : whole_(expression), rest_(expression), input_count_(input_count) {}

  std::vector<FormulaNode> parse() {
    const int last = choice();
    expect(is_next("") && rest_.empty(), "an operator");
    if (last + 1 != std::ssize(nodes_)) node(formula_add, last, constant(0));
    return std::move(nodes_);
  }

 private:
  void expect(bool holds, std::string_view what) const {
    require(holds, "the expression '{:.80}' needs {} at '{:.20}'", whole_, what, rest_);
  }

  /// Takes the token if so.
  bool is_next(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  int node(int operation, int a, int b = 0, int c = 0, double value = 0) {
    nodes_.push_back({operation, a, b, c, static_cast<float>(value)});
    return static_cast<int>(nodes_.size()) - 1;
  }
  int constant(double value) { return node(formula_constant, 0, 0, 0, value); }
  int negative(int a) { return node(formula_subtract, constant(0), a); }
  int is_zero(int a) {
    const int no = constant(0);
    return node(formula_select, a, no, constant(1));
  }
  int at_least(int a, int b) { return node(formula_step, node(formula_subtract, a, b)); }

  int choice() {
    const int condition = either();
    if (!is_next("?")) return condition;
    const int chosen = nested(&ExpressionParser::choice);
    expect(is_next(":"), "':'");
    return node(formula_select, condition, chosen, nested(&ExpressionParser::choice));
  }

  int either() {
    int a = both();
    while (is_next("||")) a = is_zero(is_zero(node(formula_select, a, a, both())));
    return a;
  }

  int both() {
    int a = comparison();
    while (is_next("&&")) a = is_zero(is_zero(node(formula_select, a, comparison(), a)));
    return a;
  }

  int comparison() {
    const int a = sum();
    if (is_next("==")) return is_zero(node(formula_subtract, a, sum()));
    if (is_next("!=")) return is_zero(is_zero(node(formula_subtract, a, sum())));
    if (is_next(">=")) return at_least(a, sum());
    if (is_next("<=")) return at_least(sum(), a);
    if (is_next(">")) return is_zero(at_least(sum(), a));
    if (is_next("<")) return is_zero(at_least(a, sum()));
    return a;
  }

  int sum() {
    for (int a = product();;) {
      const bool adds = is_next("+");
      if (!adds && !is_next("-")) return a;
      a = node(adds ? formula_add : formula_subtract, a, product());
    }
  }

  int product() {
    for (int a = power();;) {
      const bool multiplies = is_next("*");
      if (!multiplies && !is_next("/")) return a;
      a = node(multiplies ? formula_multiply : formula_divide, a, power());
    }
  }

  int power() {
    if (is_next("-")) return negative(nested(&ExpressionParser::power));
    if (is_next("+")) return nested(&ExpressionParser::power);
    const int base = atom();
    return is_next("^") ? node(formula_power, base, nested(&ExpressionParser::power)) : base;
  }

  int nested(int (ExpressionParser::*rule)()) {
    constexpr int deepest = 200;
    expect(++depth_ < deepest, "less nesting");
    const int result = (this->*rule)();
    --depth_;
    return result;
  }

  /// What follows an opening bracket.
  std::vector<int> arguments() {
    std::vector<int> all{nested(&ExpressionParser::choice)};
    while (is_next(",")) all.push_back(nested(&ExpressionParser::choice));
    expect(is_next(")"), "')'");
    return all;
  }

  int atom() {
    if (is_next("(")) return call("", arguments());
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) return number();
    rest_.remove_prefix(name.size());
    if (is_next("(")) return call(name, arguments());
    if (name == "t") return node(formula_global, 0);
    if (name == "_pi" || name == "_e") return constant(name == "_e" ? std::numbers::e : std::numbers::pi);
    int input = 0;
    const char* end = std::from_chars(name.data() + 1, name.data() + name.size(), input).ptr;
    require(name[0] == 'x' && end == name.data() + name.size() && input >= 1 && input <= input_count_,
            "the expression '{:.80}' has '{:.20}', but only t and x1 to x{} are known there", whole_, name,
            input_count_);
    return node(formula_input, 0, 0, 0, input - 1);
  }

  int number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    expect(error == std::errc() && fits_float(value), "a value");
    rest_.remove_prefix(end - rest_.data());
    return constant(value);
  }

  int call(std::string_view name, const std::vector<int>& all) {
    int a = all[0];
    if (name == "atan2" && all.size() == 2) return node(formula_atan2, a, all[1]);
    if (name == "min" || name == "max" || name == "sum" || name == "avg") {
      for (const int b : std::span(all).subspan(1)) {
        a = name == "min"   ? node(formula_select, at_least(a, b), b, a)
            : name == "max" ? node(formula_select, at_least(a, b), a, b)
                            : node(formula_add, a, b);
      }
      return name == "avg" ? scaled(a, 1.0 / static_cast<double>(all.size())) : a;
    }
    require(all.size() == 1, "the expression '{:.80}' gives {} values to '{:.20}()'", whole_, all.size(), name);
    return name.empty() ? a : function(name, a);
  }

  int scaled(int a, double factor) { return node(formula_multiply, a, constant(factor)); }
  int shifted(int a, double amount) { return node(formula_add, a, constant(amount)); }

  int function(std::string_view name, int a) {
    constexpr std::array plain{"sqrt", "exp", "log", "sin", "cos", "asin", "acos", "tanh"};
    if (const auto* found = std::ranges::find(plain, name == "ln" ? "log" : name); found != plain.end()) {
      return node(formula_sqrt + static_cast<int>(found - plain.begin()), a);
    }
    if (name == "log2" || name == "log10") {
      return scaled(node(formula_log, a), name == "log2" ? std::numbers::log2e : std::numbers::log10e);
    }
    if (name == "atan") return node(formula_atan2, a, constant(1));
    if (name == "rint") return node(formula_floor, shifted(a, 0.5));
    if (name == "abs") return call("max", {a, negative(a)});
    if (name == "tan") {
      const int sine = node(formula_sin, a);
      return node(formula_divide, sine, node(formula_cos, a));
    }
    if (name == "sign") {
      const int up = node(formula_step, a);
      return node(formula_subtract, up, node(formula_step, negative(a)));
    }
    if (name == "sinh" || name == "cosh") {
      const int rising = node(formula_exp, a);
      return scaled(node(name == "cosh" ? formula_add : formula_subtract, rising, node(formula_exp, negative(a))), 0.5);
    }
    if (name == "asinh" || name == "acosh") {
      const int root = node(formula_sqrt, shifted(node(formula_multiply, a, a), name == "asinh" ? 1 : -1));
      return node(formula_log, node(formula_add, a, root));
    }
    require(name == "atanh", "the expression '{:.80}' has the unknown function '{:.20}'", whole_, name);
    const int above = shifted(a, 1);
    return scaled(node(formula_log, node(formula_divide, above, shifted(negative(a), 1))), 0.5);
  }

  std::string_view whole_, rest_;
  int input_count_, depth_ = 0;
  std::vector<FormulaNode> nodes_;
};

}  // namespace

std::vector<FormulaNode> parse_expression(std::string_view expression, int input_count) {
  return ExpressionParser(expression, input_count).parse();
}

}  // namespace octomd
