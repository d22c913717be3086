#include "gpu/stage/narrow_runner.hpp"

#include <array>

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/launch/kernel.hpp"
#include "program/narrow_form.hpp"

namespace weft::detail::gpu {
namespace {

constexpr int narrow_threads = 256;
constexpr int narrow_words = 7;

class NarrowRunner final : public Runner {
 public:
  NarrowRunner(const Stage& stage, Conversion conversion)
      : stage_(stage),
        conversion_(conversion),
        kernel_(Kernel::of(narrow_source(real_type(stage.element.type), conversion))) {}

  void run(const Addresses& addresses) override {
    for (const auto& [from, to] : stage_.moves) {
      const NarrowForm form(from.box, stage_.element, conversion_.narrow_bytes);
      std::array<Index, narrow_words> words{
          word_of(addresses.locate(conversion_.widens ? to : from)),
          word_of(addresses.locate(conversion_.widens ? from : to)),
          form.entries,
          form.reals,
          form.blocks,
          form.block_bytes,
          form.entry_bytes};
      kernel_->launch({ceil_div(form.entries * form.blocks, narrow_threads / 32), narrow_threads},
                      words, addresses.stream);
    }
  }

  void list_preparations(Preparations& preparations) const override {
    add_loading(kernel_, preparations);
  }
  std::size_t scratch_bytes() const override { return 0; }
  std::string describe() const override {
    return concat("blocks of ", NarrowForm::block_reals, " reals");
  }

 private:
  Stage stage_;
  Conversion conversion_;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace

KernelSource narrow_source(ElementType precision, Conversion conversion) {
  KernelBuilder builder(precision);
  builder.spec().words.resize(narrow_words);
  builder.spec().launch.threads = narrow_threads;
  const std::string body =
      concat("convert_blocks<", conversion.narrow_bytes == 2 ? "short" : "float", ", ",
             conversion.widens, ", ", NarrowForm::block_reals, ">(arguments)");
  return builder.finish("move_kernel.cuh", body, {1}, 1024 / narrow_threads).source;
}

std::unique_ptr<Runner> make_narrow_runner(const Stage& stage, Conversion conversion) {
  return std::make_unique<NarrowRunner>(stage, conversion);
}

}  // namespace weft::detail::gpu
