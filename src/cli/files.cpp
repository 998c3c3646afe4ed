#include "cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "support/failure.h"

namespace reloop::cli {
namespace {

[[noreturn]] void fail_to(const char* action) {
  fail(std::string("cannot ") + action + ": " + std::strerror(errno));
}

class File {
 public:
  File(int descriptor, const char* action) : descriptor_(descriptor) {
    if (descriptor < 0) fail_to(action);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }
  operator int() const { return descriptor_; }

 private:
  int descriptor_;
};

// While a temporary file has a name, a request to stop waits until it is renamed or removed.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Where the links at `path` end, even if nothing is there yet.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / target;
  }
  errno = ELOOP;
  fail_to("write");
}

// Writes a file that has no name until it is whole, so that not even a kill leaves a part of it. False where
// the system has no such files.
bool write_unnamed(const std::filesystem::path& name, std::string_view bytes, mode_t mode) {
#ifdef O_TMPFILE
  const int descriptor = open((name.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY, mode);
  if (descriptor < 0) return false;
  const File file(descriptor, "write");
  write_all(file, bytes);
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

void replace_file(const std::filesystem::path& path, std::string_view bytes, const struct stat* existing) {
  if (existing != nullptr && access(path.c_str(), W_OK) != 0) fail_to("write");
  const mode_t mode = existing != nullptr ? existing->st_mode & 0777 : 0666;
  const std::filesystem::path temporary =
      path.parent_path() / (".reloop-" + std::to_string(getpid()) + ".tmp");
  const HeldSignals held;
  try {
    if (!write_unnamed(temporary, bytes, mode)) {
      write_all(File(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode), "write"), bytes);
    }
    if (existing != nullptr) chmod(temporary.c_str(), mode);
    if (rename(temporary.c_str(), path.c_str()) != 0) fail_to("write");
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

void write_stream(int descriptor, std::string_view bytes, bool is_binary) {
  if (is_binary && isatty(descriptor) != 0)
    fail("binary output would garble the terminal; use -o FILE, or --emit wat");
  write_all(descriptor, bytes);
}

}  // namespace

bool read_some(int descriptor, std::string& bytes) {
  std::array<char, 1 << 16> buffer;
  ssize_t count = 0;
  while ((count = read(descriptor, buffer.data(), buffer.size())) < 0) {
    if (errno != EINTR) fail_to("read");
  }
  bytes.append(buffer.data(), count);
  return count > 0;
}

std::string read_file(const std::string& path, std::size_t limit) {
  const File file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), "read");
  std::string bytes;
  struct stat status{};
  if (fstat(file, &status) == 0) bytes.reserve(std::min<std::size_t>(status.st_size, limit) + (1 << 16));
  while (bytes.size() <= limit && read_some(file, bytes)) {
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to("write");
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void write_file(const std::string& path, std::string_view bytes, bool is_binary) {
  if (path == "-" || path == "/dev/stdout") return write_stream(STDOUT_FILENO, bytes, is_binary);
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    return write_stream(File(open(path.c_str(), O_WRONLY), "write"), bytes, is_binary);
  replace_file(follow_links(path), bytes, exists ? &status : nullptr);
}

}  // namespace reloop::cli
