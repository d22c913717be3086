#include "transport/segment.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

#include "base/fail.hpp"
#include "device/host.hpp"

namespace weft::detail {
namespace {

[[noreturn]] void fail_system(const std::string& action, int number = errno) {
  fail(ErrorCode::unavailable, "cannot ", action, ": ", std::generic_category().message(number));
}

std::shared_ptr<std::byte> map_file(int file, std::size_t bytes) {
  auto memory = map_on_huge_page(bytes, PROT_NONE, MAP_NORESERVE);
  if (!memory) fail_system(concat("reserve ", bytes, " bytes of addresses"));
  void* range = memory.get();
  if (mmap(range, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
    fail_system(concat("map ", bytes, " bytes of shared memory"));
  }
  madvise(range, bytes, MADV_HUGEPAGE);
  return memory;
}

std::string identity_of(const struct stat& status) {
  return concat(status.st_dev, ":", status.st_ino, ":", status.st_size);
}

/// It runs within a call, so it must not allocate.
bool huge_pages_allowed() {
  const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 128> modes{};
  const bool known = read(file, modes.data(), modes.size() - 1) > 0;
  close(file);
  return known && std::strstr(modes.data(), "[never]") == nullptr;
}

}  // namespace

Segment::Segment(Backing backing, std::size_t bytes) : bytes_(std::max<std::size_t>(bytes, 1)) {
  try {
    create(backing);
  } catch (...) {
    close();
    throw;
  }
}

void Segment::create(Backing backing) {
  // Beyond this limit the kernel would end the process with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes_ > limit.rlim_cur) {
    fail_system(concat("make a file of ", bytes_, " bytes"), EFBIG);
  }
  std::string path;
  if (backing == Backing::memfd) {
    file_ = memfd_create("weft-workspace", MFD_CLOEXEC);
    if (file_ < 0) fail_system("create a memory file");
    if (ftruncate(file_, static_cast<off_t>(bytes_)) != 0) fail_system("size a memory file");
    path = concat("/proc/", getpid(), "/fd/", file_);
  } else {
    std::string name = concat("/weft-", getpid(), "-", std::random_device()());
    path = "/dev/shm" + name;
    file_ = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (file_ < 0) fail_system("create a file in /dev/shm");
    posix_name_ = std::move(name);
    int status = EINTR;
    while (status == EINTR) status = posix_fallocate(file_, 0, static_cast<off_t>(bytes_));
    if (status != 0) fail_system(concat("reserve ", bytes_, " bytes in /dev/shm"), status);
  }
  struct stat status {};
  if (fstat(file_, &status) != 0) fail_system("examine " + path);
  ticket_ = concat(path, " ", identity_of(status));
}

void Segment::close() noexcept {
  if (file_ >= 0) ::close(file_);
  if (!posix_name_.empty()) shm_unlink(posix_name_.c_str());
}

std::shared_ptr<std::byte> Segment::map() const { return map_file(file_, bytes_); }

std::shared_ptr<std::byte> map_segment(const std::string& ticket) {
  const std::size_t space = ticket.find(' ');
  const std::string path = ticket.substr(0, space);
  // In another container the path may be some other process's file, which must not even be opened.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_system("reach " + path);
  if (identity_of(status) != ticket.substr(space + 1)) {
    fail(ErrorCode::unavailable, path, " is another file here than for its owner");
  }
  int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) fail_system("open " + path);
  const auto close_file = [](const int* descriptor) { close(*descriptor); };
  const std::unique_ptr<int, decltype(close_file)> closer(&file, close_file);
  return map_file(file, static_cast<std::size_t>(status.st_size));
}

void fault_in_huge_pages(std::byte* mapping, std::size_t bytes) {
  if (bytes < huge_page_bytes || !huge_pages_allowed()) return;
  // MADV_COLLAPSE of Linux 6.1, which older headers lack. It skips ranges that have no page yet.
  constexpr int collapse = 25;
  for (std::size_t offset = 0; offset + huge_page_bytes <= bytes; offset += huge_page_bytes) {
    [[maybe_unused]] const std::byte touched = *static_cast<volatile std::byte*>(mapping + offset);
    if (madvise(mapping + offset, huge_page_bytes, collapse) != 0 && errno != EAGAIN) return;
  }
}

}  // namespace weft::detail
