#include "weft/files.hpp"

#include "buffer_reader.hpp"

using namespace weft;
using namespace weft::c;

namespace {

FileOptions options_of(const weft_file_options* callers) {
  const auto given = upgraded(callers, weft_default_file_options(), "weft_file_options");
  return {from_c(given.ghosts),    given.raw != 0,
          from_c(given.raw_shape), given.raw_type != nullptr ? given.raw_type : "",
          given.raw_offset,        given.durable != 0};
}

weft_status transfer(decltype(read_array) function, MPI_Comm comm, const char* location,
                     const weft_buffer& array, const weft_file_options* options) {
  return guard([&] {
    BufferReader reader;
    Buffer buffer;
    FileOptions chosen;
    read_together(comm, [&] {
      required(location, "location");
      buffer = reader.read(array);
      chosen = options_of(options);
    });
    function(comm, location, buffer, chosen);
  });
}

}  // namespace

weft_status weft_inspect_file(MPI_Comm comm, const char* location, const weft_file_options* options,
                              weft_file_info* info) {
  return guard([&] {
    FileOptions chosen;
    read_together(comm, [&] {
      required(location, "location");
      check_size(required(info, "info"), "weft_file_info");
      chosen = options_of(options);
    });
    const FileInfo found = inspect_file(comm, location, chosen);
    if (found.shape.size() > max_dimensions) refuse("the file has more axes than C can name");
    weft_file_info result{.shape = to_c(found.shape), .type = to_c(found.type).type};
    found.dtype.copy(result.dtype, sizeof result.dtype - 1);
    return_sized(info, result, "weft_file_info");
  });
}

weft_status weft_read_array(MPI_Comm comm, const char* location, weft_buffer destination,
                            const weft_file_options* options) {
  return transfer(read_array, comm, location, destination, options);
}

weft_status weft_write_array(MPI_Comm comm, const char* location, weft_buffer source,
                             const weft_file_options* options) {
  return transfer(write_array, comm, location, source, options);
}
