#include "gpu/codegen/callback_code.hpp"

#include "base/fail.hpp"

// The user's source comes last, where its macros cannot harm Weft's code. The kernel reaches it
// through an adapter that is declared earlier, and that converts between Weft's types and CUDA's.

namespace weft::detail {
namespace {

std::string user_type(Element element) {
  switch (element.type) {
    case ElementType::complex_int8:
      return "char2";
    case ElementType::complex_uint8:
      return "uchar2";
    case ElementType::complex_int16:
      return "short2";
    case ElementType::complex_float16:
      return "weft::Half2";
    case ElementType::complex64:
      return "float2";
    case ElementType::complex128:
      return "double2";
    case ElementType::opaque:
      return concat("weft::device::Opaque<", element.bytes, ">");
    default:
      return device_type(element);
  }
}

std::string point_expression(KernelBuilder& builder, const Chain& chain) {
  const Box& box = chain.box;
  const int first = builder.add_word(box.lower[0]);
  Index offset = (box.lower[0] - chain.work.corner[0]) / chain.group * chain.strides[0];
  for (int axis = 1; axis < box.dimensions(); ++axis) {
    builder.add_word(box.lower[axis] + chain.work.origin[axis - 1]);
    offset += (box.lower[axis] - chain.work.corner[axis]) * chain.strides[axis];
  }
  builder.add_word(offset);
  return concat("point_at<", first, ", ", list_type(chain.strides), ", ", chain.group,
                ">(arguments, site)");
}

/// Gives the adapter's qualified name.
std::string define_adapter(KernelBuilder& builder, const Callback& callback,
                           const std::string& result, const std::string& parameters,
                           const std::string& arguments) {
  const std::string scope = builder.include(callback);
  const std::string name = concat("weft_call_", builder.unique_number());
  const std::string head =
      concat("namespace ", scope, " {\n__forceinline__ ", result, " ", name, "(", parameters, ")");
  builder.declare_adapter(concat(head, ";\n}\n"));
  builder.define_adapter(
      concat(head, " { return ", callback.cuda_name, "(", arguments, "); }\n}\n"));
  return concat("::", scope, "::", name);
}

}  // namespace

std::string callback_expression(KernelBuilder& builder, const Chain& chain,
                                const Callback& callback, const std::string& side) {
  if (callback.cuda_source.empty() || callback.cuda_name.empty()) {
    refuse("a callback of a GPU plan needs cuda_source and cuda_name",
           callback.cpu ? "; this one has only a CPU function" : "");
  }
  if (callback.line_axis) refuse("a callback over whole lines (line_axis) runs only on the CPU");
  const Element input = callback.input.value_or(Element{});
  const Element output = callback.output.value_or(Element{});
  const std::string in = user_type(input);
  const std::string out = user_type(output);
  const int data_word = builder.add_word(word_of(callback.user_data));
  builder.spec().user_data_words.push_back(data_word);
  const std::string data = concat("arguments.words[", data_word, "]");
  const std::string point = point_expression(builder, chain);
  const std::string operand = concat("bit_cast<", in, ">(as<", device_type(input), ">(value))");
  const auto result = [&](const std::string& call) {
    return concat("bit_cast<", device_type(output), ">(", call, ")");
  };

  if (callback.raw) {
    const bool loads = chain.work.position == Position::load;
    const std::string adapter = define_adapter(
        builder, callback, loads ? out : "void",
        concat("void* weft_buffer, unsigned long long weft_offset, ",
               loads ? "" : in + " weft_value, ", "void* weft_data, void* weft_shared"),
        concat("weft_buffer, weft_offset, ", loads ? "" : "weft_value, ",
               "weft_data, weft_shared"));
    const std::string call =
        concat(adapter, "(locate<", side, ">(arguments, site) - ", point, ".offset, ", point,
               ".offset, ", loads ? "" : operand + ", ", data, ", ",
               callback.shared_bytes > 0 ? "shared_memory" : "nullptr", ")");
    return loads ? result(call) : concat("(", call, ", ", side, "::Value{})");
  }
  const char* context = "const weft::Point& weft_point, void* weft_data";
  if (callback.input_fields > 0) {
    const std::string adapter =
        define_adapter(builder, callback, "void",
                       concat("const ", in, "* weft_in, ", out, "* weft_out, ", context),
                       "weft_in, weft_out, weft_point, weft_data");
    return concat("over_fields<", device_type(input), ", ", in, ", ", device_type(output), ", ",
                  out, ", ", callback.output_fields, ">(value, [&](auto* in, auto* out) { ",
                  adapter, "(in, out, ", point, ", ", data, "); })");
  }
  const std::string adapter =
      define_adapter(builder, callback, out, concat(in, " weft_value, ", context),
                     "weft_value, weft_point, weft_data");
  return result(concat(adapter, "(", operand, ", ", point, ", ", data, ")"));
}

}  // namespace weft::detail
