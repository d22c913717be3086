#include "support/check.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace weft::test {
namespace {

constexpr std::size_t guard_bytes = 256;
/// Bytes of all ones are a NaN in both precisions.
constexpr char poison = static_cast<char>(0xff);

/// Calls `visit(component offset, value of the field)` for every element of the layout.
template <class Visit>
void visit_elements(const Field& field, const Layout& layout, ElementType type,
                    const Indices& origin, Visit&& visit) {
  std::vector<char> slots(layout.size());
  View<char>(slots.data(), layout)
      .for_each_point([&](char& slot, const Indices& point, Index entry) {
        Indices global{layout.first_batch + entry};
        for (int axis = 0; axis < point.size(); ++axis) {
          global.push_back(point[axis] - (origin.empty() ? 0 : origin[axis]));
        }
        const Index offset = &slot - slots.data();
        const Exact value = field[global];
        if (!is_complex(type)) return visit(offset, value.real());
        visit(2 * offset, value.real());
        visit(2 * offset + 1, value.imag());
      });
}

}  // namespace

Device test_device() {
  const char* name = std::getenv("WEFT_TEST_DEVICE");
  return name != nullptr ? parse<Device>(name) : Device::cpu;
}

Options on_test_device(Options options) {
  options.device = test_device();
  options.require_device = options.device == Device::gpu;
  return options;
}

TestArray::TestArray(ElementType type, std::size_t bytes, int shift)
    : type_(type),
      bytes_(bytes),
      before_(guard_bytes + shift * size_of(real_type(type))),
      memory_(allocate(before_ + bytes + guard_bytes, test_device())) {
  const std::vector<char> all(before_ + bytes + guard_bytes, poison);
  copy_bytes(memory_.get(), all.data(), all.size());
}

void* TestArray::data() const {
  return bytes_ == 0 ? nullptr : static_cast<char*>(memory_.get()) + before_;
}

Buffer TestArray::buffer() const {
  Buffer result(data());
  result.bytes = bytes_;
  return result;
}

std::vector<char> TestArray::contents() const {
  std::vector<char> all(before_ + bytes_ + guard_bytes);
  copy_bytes(all.data(), memory_.get(), all.size());
  return all;
}

bool TestArray::guards_intact() const {
  const std::vector<char> all = contents();
  const auto intact = [](char byte) { return byte == poison; };
  return std::all_of(all.data(), all.data() + before_, intact) &&
         std::all_of(all.end() - guard_bytes, all.end(), intact);
}

void TestArray::write(const Field& field, const Layout& layout, const Indices& origin,
                      std::optional<ElementType> other_type) {
  std::vector<char> all = contents();
  void* start = all.data() + before_;
  const ElementType type = other_type.value_or(type_);
  const bool single = real_type(type) == ElementType::float32;
  visit_elements(field, layout, type, origin, [&](Index offset, long double value) {
    if (single) static_cast<float*>(start)[offset] = static_cast<float>(value);
    if (!single) static_cast<double*>(start)[offset] = static_cast<double>(value);
  });
  copy_bytes(memory_.get(), all.data(), all.size());
}

long double TestArray::squared_error(const Field& field, const Layout& layout, ElementType type,
                                     const Indices& origin) const {
  const std::vector<char> all = contents();
  const void* start = all.data() + before_;
  const bool single = real_type(type) == ElementType::float32;
  long double sum = 0;
  visit_elements(field, layout, type, origin, [&](Index offset, long double value) {
    const long double found = single ? static_cast<const float*>(start)[offset]
                                     : static_cast<const double*>(start)[offset];
    sum += (found - value) * (found - value);
  });
  return sum;
}

double relative_error(long double squared_error, const Field& expected) {
  auto total = static_cast<double>(squared_error);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  long double norm = 0;
  for (const Exact& value : expected.values) norm += std::norm(value);
  return std::sqrt(total / (norm > 1e-20L ? static_cast<double>(norm) : 1));
}

double error_bound(ElementType type, const Indices& shape) {
  const double bound = real_type(type) == ElementType::float32 ? 5e-7 : 1e-15;
  for (Index length : shape) {
    for (const Index prime : {2, 3, 5, 7, 11, 13}) {
      while (length % prime == 0) length /= prime;
    }
    if (length > 1) return 2 * bound;
  }
  return bound;
}

}  // namespace weft::test
