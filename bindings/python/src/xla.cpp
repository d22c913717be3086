// The handlers that compiled JAX programs call, through XLA's foreign function interface. Its
// structs only grow at the end, so their beginnings are declared here and the build needs no JAX.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string_view>

#include "binding.hpp"
#include "plan_cache.hpp"

namespace weft::python {
namespace {

struct Extension {
  std::size_t size;
  int type;
  Extension* next;
};

struct Header {
  std::size_t size;
  Extension* extension;
};

struct Version {
  Header header;
  int major_number;
  int minor_number;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

/// XLA attaches this to a call that only asks about the handler.
struct MetadataRequest {
  static constexpr int type = 1;
  Extension extension;
  Metadata* metadata;
};

struct ErrorArguments {
  static constexpr int unknown = 2;
  Header header;
  const char* message;
  int code;
};

struct StreamArguments {
  Header header;
  void* context;
  Stream stream;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  void* (*create_error)(ErrorArguments*);
  const void* unused[3];
  void* (*get_stream)(StreamArguments*);
};

struct XlaBuffer {
  Header header;
  int type;
  void* data;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* types;
  XlaBuffer** items;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Attributes {
  Header header;
  std::int64_t count;
  const int* types;
  Text** names;
  Text** items;
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

/// One array in, one out, and the transform's text as the only attribute. It returns XLA's error.
template <Device device>
void* handle_call(CallFrame* frame) noexcept {
  Extension* extension = frame->header.extension;
  if (extension != nullptr && extension->type == MetadataRequest::type) {
    Metadata& metadata = *reinterpret_cast<MetadataRequest*>(extension)->metadata;
    metadata.version = {{sizeof(Version), nullptr}, 0, 1};
    metadata.traits = 0;
    return nullptr;
  }
  StreamArguments query{{sizeof(StreamArguments), nullptr}, frame->context, nullptr};
  if constexpr (device == Device::gpu) {
    if (void* error = frame->api->get_stream(&query)) return error;
  }
  try {
    const Text& text = *frame->attributes.items[0];
    run_transform({text.data, text.size}, frame->arguments.items[0]->data,
                  frame->results.items[0]->data, query.stream);
    return nullptr;
  } catch (const std::exception& error) {
    ErrorArguments failure{
        {sizeof(ErrorArguments), nullptr}, error.what(), ErrorArguments::unknown};
    return frame->api->create_error(&failure);
  }
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_handler", [](bool gpu) {
    const auto handler = gpu ? handle_call<Device::gpu> : handle_call<Device::cpu>;
    return nb::capsule(reinterpret_cast<void*>(handler));
  });
}

}  // namespace weft::python
