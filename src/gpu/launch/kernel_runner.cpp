#include "gpu/launch/kernel_runner.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace weft::detail {
namespace {

constexpr int pointers_per_fill = 480;

KernelSource fill_source() {
  KernelBuilder builder(ElementType::float32);
  builder.spec().words.resize(pointers_per_fill + 2);
  builder.spec().launch.threads = pointers_per_fill;
  return builder.finish("move_kernel.cuh", "fill_table(arguments)", {1}).source;
}

void fill_words(const VariableBinding& binding, const Variable& variable, Index* words) {
  if (!variable.array) {
    words[0] = std::bit_cast<Index>(variable.value.real());
    words[1] = std::bit_cast<Index>(variable.value.imag());
    return;
  }
  const Indices& strides = variable.strides.empty() ? binding.strides : variable.strides;
  Index offset = 0;
  for (int axis = 0; axis < binding.skipped.size(); ++axis) {
    words[1 + axis] = axis == 0 ? variable.batch_stride : strides[axis - 1];
    offset += binding.skipped[axis] * words[1 + axis];
  }
  words[0] = word_of(variable.data) + offset * static_cast<Index>(size_of(variable.type));
}

class KernelRunner : public Runner {
 public:
  explicit KernelRunner(KernelSpec spec)
      : spec_(std::move(spec)), kernel_(Kernel::of(spec_.source)), tables_(upload(spec_.tables)) {
    for (const int word : spec_.table_words) spec_.words[word] += word_of(tables_.get());
    words_ = spec_.words;
    spec_.tables = std::vector<std::byte>();
    if (std::ranges::any_of(spec_.bindings, &Binding::indirect)) {
      fill_ = Kernel::of(fill_source());
    }
  }

  void run(const Addresses& addresses) override {
    bool aligned = true;
    for (const Binding& binding : spec_.bindings) aligned = bind(binding, addresses) && aligned;
    if (!aligned && !misaligned_) misaligned_ = Kernel::of(misaligned(spec_.source));
    for (const VariableBinding& binding : spec_.variables) {
      fill_words(binding, addresses.variables[binding.slot], &words_[binding.first_word]);
    }
    for (const int word : spec_.user_data_words) {
      const bool replaced = addresses.user_data != nullptr;
      words_[word] = replaced ? word_of(addresses.user_data) : spec_.words[word];
    }
    (aligned ? kernel_ : misaligned_)->launch(spec_.launch, words_, addresses.stream);
  }

  void list_preparations(Preparations& preparations) const override {
    add_loading(kernel_, preparations);
    add_loading(fill_, preparations);
  }

  std::size_t scratch_bytes() const override { return 0; }
  int sweeps() const override { return spec_.sweeps; }
  std::size_t table_bytes() const override { return table_bytes_; }

  std::string describe() const override {
    return spec_.description + (kernel_->uncached() ? " (not in the disk cache)" : "");
  }

 private:
  /// Says whether the pointers are aligned. A long list of them travels in the arguments of small
  /// kernels, which keeps it in stream order and lets a graph capture it.
  bool bind(const Binding& binding, const Addresses& addresses) {
    std::array<Index, pointers_per_fill + 2> fill;
    Index& waiting = fill[1];
    fill[0] = words_[binding.first_word];
    waiting = 0;
    const auto flush = [&] {
      fill_->launch({1, pointers_per_fill}, fill, addresses.stream);
      fill[0] += waiting * static_cast<Index>(sizeof(Index));
      waiting = 0;
    };
    int word = binding.first_word;
    Index bits = 0;
    for (const Piece& piece : binding.end.pieces) {
      const Index end = binding.separate ? piece.box.upper[0] : piece.box.lower[0] + 1;
      for (Index batch = piece.box.lower[0]; batch < end; ++batch) {
        const Index pointer =
            word_of(locate_piece(addresses, piece, batch, binding.end.element.bytes));
        bits |= pointer;
        (binding.indirect ? fill[2 + waiting++] : words_[word++]) = pointer;
        if (waiting == pointers_per_fill) flush();
      }
    }
    if (waiting > 0) flush();
    return bits % binding.alignment == 0;
  }

  KernelSpec spec_;
  std::shared_ptr<const Kernel> kernel_;
  std::shared_ptr<const Kernel> misaligned_;
  std::shared_ptr<const Kernel> fill_;
  std::shared_ptr<void> tables_;
  std::size_t table_bytes_ = spec_.tables.size();
  std::vector<Index> words_;
};

}  // namespace

std::unique_ptr<Runner> make_kernel_runner(KernelSpec spec) {
  return std::make_unique<KernelRunner>(std::move(spec));
}

}  // namespace weft::detail
