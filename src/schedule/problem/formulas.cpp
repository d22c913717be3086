#include "schedule/problem/formulas.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/fail.hpp"
#include "formula/parser.hpp"
#include "schedule/problem/wavenumbers.hpp"

namespace weft::detail {
namespace {

constexpr Index most_fields = 32;
constexpr std::size_t most_variables = 64;
constexpr Index largest_float_integer = Index{1} << 24;

std::vector<const Formula*> formulas_of(const Problem& problem) {
  const ProblemOptions& options = problem.options;
  std::vector<const Formula*> formulas;
  for (const auto* list :
       {&options.forward.load, &options.forward.store, &options.backward.load,
        &options.backward.store, problem.middle ? &problem.middle->operations : nullptr}) {
    for (std::size_t number = 0; list != nullptr && number < list->size(); ++number) {
      if (const Formula* formula = formula_in((*list)[number])) formulas.push_back(formula);
    }
  }
  return formulas;
}

/// The number in a name such as "k2", or -1.
int number_in(std::string_view name) {
  if (name.size() < 2 || std::string_view("vikn").find(name[0]) == std::string_view::npos)
    return -1;
  int number = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data() + 1, end, number).ptr == end ? number : -1;
}

/// Gives the names of a formula their values.
class Scope {
 public:
  Scope(const Problem& problem, const Formula& formula, const FormulaSite& site)
      : problem_(problem), formula_(formula), site_(site), first_(formula.fortran_numbering) {
    for (const Formula* other : formulas_of(problem)) {
      if (other == &formula) break;
      first_slot_ += static_cast<int>(other->variables.size());
    }
  }

  Evaluate compile() {
    const std::vector<Number> results =
        parse_formula(formula_.text, [this](std::string_view name) { return value_of(name); });
    if (results.size() > 1) use_fields();
    if (std::ssize(results) > most_fields) refuse("gives more than ", most_fields, " fields");
    if (fields_ && single_) {
      refuse("works on all fields at once, so it cannot use 'v' or 'batch'; they are v", first_,
             ", v", first_ + 1, " and so on");
    }
    const bool complex = std::ranges::any_of(results, &Number::complex);
    Evaluate evaluate{.output = site_.output};
    if (site_.output == ElementType::opaque) {
      evaluate.output = complex ? complex_type(problem_.type) : real_type(problem_.type);
    }
    if (complex && !is_complex(evaluate.output)) {
      refuse("gives a complex value where a real one is needed; take real(...) of it");
    }
    std::vector<Term> parts;
    for (const Number& result : results) {
      parts.push_back(result.re);
      if (is_complex(evaluate.output)) parts.push_back(result.im);
    }
    evaluate.expression = std::make_shared<Expression>(
        builder_.finish(parts, wide_ ? ElementType::float64 : real_type(problem_.type)));
    evaluate.input_fields = fields_ ? static_cast<int>(site_.batch) : 0;
    evaluate.output_fields = fields_ ? static_cast<int>(results.size()) : 0;
    return evaluate;
  }

 private:
  void use_fields() {
    fields_ = true;
    if (site_.line_axis >= 0) refuse("needs one shift for each line, not fields");
    if (!site_.middle) refuse("works on fields, which only the middle of a convolution offers");
    if (problem_.options.split_batch) refuse("works on fields, so the batch cannot be split");
    if (site_.batch > most_fields) refuse("works on more than ", most_fields, " fields");
  }

  Number field(int number) {
    if (site_.line_axis >= 0) refuse("has a shift that depends on the values");
    return Number::read(builder_, Op::input, number, site_.input);
  }

  Term index(int axis, Index origin) {
    if (axis == site_.line_axis) refuse("has a shift that varies along the line");
    wide_ = wide_ || problem_.axes[axis].length + std::abs(origin) > largest_float_integer;
    return builder_.index(axis);
  }

  Number of_axis(char letter, int number) {
    const int axes = problem_.dimensions() - 1;
    if (number < first_ || number >= axes + first_) {
      refuse("names axis ", number, ", but the axes are ", first_, " to ", axes + first_ - 1);
    }
    const int axis = formula_.fortran_numbering ? axes + 1 - number : number + 1;
    if (letter == 'n') return Term(static_cast<double>(problem_.axes[axis].length));
    if (letter == 'i') {
      const Index origin = problem_.options.origin[axis - 1] + first_;
      return index(axis, origin) + static_cast<double>(origin);
    }
    if (site_.physical) refuse("uses a wavenumber on the physical side");
    if (is_centred(problem_)) refuse("uses a wavenumber, but 'centre' moves the modes");
    return periods_at(problem_.axes[axis], index(axis, 0));
  }

  std::optional<Number> value_of(std::string_view name) {
    const std::vector<Variable>& variables = formula_.variables;
    const auto found = std::ranges::find(variables, name, &Variable::name);
    if (found != variables.end()) {
      return Number::read(builder_, found->array ? Op::array : Op::scalar,
                          first_slot_ + static_cast<int>(found - variables.begin()), found->type);
    }
    single_ = single_ || name == "v" || name == "batch";
    if (name == "v") return field(0);
    if (name == "batch") return index(0, first_) + first_;
    const int number = number_in(name);
    if (number < 0) return std::nullopt;
    if (name[0] != 'v') return of_axis(name[0], number);
    use_fields();
    if (number < first_ || number >= site_.batch + first_) {
      refuse("names field ", number, ", but the batch has ", site_.batch);
    }
    return field(number - first_);
  }

  const Problem& problem_;
  const Formula& formula_;
  FormulaSite site_;
  /// The number of the first axis, index and field.
  int first_;
  int first_slot_ = 0;
  Builder builder_;
  /// Whether it names or gives fields, and whether it names what a single entry has.
  bool fields_ = false;
  bool single_ = false;
  /// Whether it has indices that a float would round.
  bool wide_ = false;
};

}  // namespace

const Formula* formula_in(const Operation& operation) {
  const auto* solve = std::get_if<Tridiagonal>(&operation);
  return solve != nullptr ? &solve->shift : std::get_if<Formula>(&operation);
}

std::vector<Variable> variables_of(const Problem& problem) {
  std::vector<Variable> variables;
  for (const Formula* formula : formulas_of(problem)) {
    variables.insert(variables.end(), formula->variables.begin(), formula->variables.end());
  }
  return variables;
}

void check_variable(const Variable& variable) {
  const ElementType real = real_type(variable.type);
  if (real != ElementType::float32 && real != ElementType::float64) {
    refuse("needs float32, float64, complex64 or complex128 for '", variable.name, "', not ",
           variable.type);
  }
  if (!variable.array && !is_complex(variable.type) && variable.value.imag() != 0) {
    refuse("has an imaginary part for the real number '", variable.name, "'");
  }
  if (variable.batch_stride < 0 ||
      std::ranges::any_of(variable.strides, [](Index stride) { return stride < 0; })) {
    refuse("has a negative stride for '", variable.name, "'");
  }
}

Evaluate compile_formula(const Problem& problem, const Formula& formula, const FormulaSite& site) {
  if (formula.variables.size() > most_variables) {
    refuse("has more than ", most_variables, " variables");
  }
  std::set<std::string_view> names{"v", "batch"};
  for (const Variable& variable : formula.variables) {
    const std::string_view name = variable.name;
    if (!is_free_name(name) || number_in(name) >= 0 || !names.insert(name).second) {
      refuse("cannot have a variable '", name.substr(0, 32), "': that is no name, or it is taken");
    }
    check_variable(variable);
  }
  return Scope(problem, formula, site).compile();
}

}  // namespace weft::detail
