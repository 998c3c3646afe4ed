#include "cli/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <optional>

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

// Whether `path` is a process's descriptor, as /dev/fd/1 and /proc/7/fd/1 are.
bool is_descriptor_link(const std::filesystem::path& path) {
  std::error_code no_such_folder;
  const std::filesystem::path folder = std::filesystem::canonical(path.parent_path() / ".", no_such_folder);
  return folder == "/dev/fd" || (folder.native().starts_with("/proc/") && folder.filename() == "fd");
}

// Where the links at `path` end, even if nothing is there yet. A descriptor is an end too: it is not the file
// that it was opened on, since it has a position and may append.
std::filesystem::path follow_links(std::filesystem::path path, const char* action) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link || is_descriptor_link(path)) return path;
    path = path.parent_path() / target;
  }
  errno = ELOOP;
  fail_to(action);
}

// The descriptor of this process that `path` stands for, if any. `-` stands for `standard`.
std::optional<int> own_descriptor(const std::string& path, int standard) {
  if (path == "-") return standard;
  const std::filesystem::path end = follow_links(path, standard == STDIN_FILENO ? "read" : "write");
  std::error_code no_such_folder;
  if (!std::filesystem::equivalent(end.parent_path() / ".", "/dev/fd", no_such_folder)) return std::nullopt;
  const std::string name = end.filename();
  int descriptor = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return error == std::errc() && stop == name.data() + name.size() ? std::optional(descriptor) : std::nullopt;
}

std::optional<struct stat> status_of(const std::string& path, int standard) {
  struct stat status{};
  const int result = path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

// Called when a read or a write has failed. Returns when it is worth trying again, which for a non-blocking
// descriptor is once that is ready.
void wait_to_retry(int descriptor, short event, const char* action) {
  if (errno == EINTR) return;
  if (errno != EAGAIN) fail_to(action);
  pollfd watched{descriptor, event, 0};
  if (poll(&watched, 1, -1) < 0 && errno != EINTR) fail_to(action);
}

// Writes a new file, and makes it fit to take the place of `existing`, if that is given.
void fill(int file, std::string_view bytes, const std::optional<struct stat>& existing) {
  write_all(file, bytes);
  if (!existing) return;
  // Only root may give a file away. Others can still keep its group, if they are in it.
  for (const uid_t owner : {existing->st_uid, static_cast<uid_t>(-1)}) {
    if (fchown(file, owner, existing->st_gid) == 0) break;
  }
  fchmod(file, existing->st_mode & 0777);
  // If the rename reached the disk before the bytes, a crash would leave neither the old file nor the new.
  if (fsync(file) != 0 && errno != EINVAL) fail_to("write");
}

// Writes a file that has no name until it is whole, so that not even a kill leaves a part of it. False where
// the system has no such files.
bool write_unnamed(const std::filesystem::path& name, std::string_view bytes, mode_t mode,
                   const std::optional<struct stat>& existing) {
#ifdef O_TMPFILE
  const int descriptor = open((name.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY, mode);
  if (descriptor < 0) return false;
  const File file(descriptor, "write");
  fill(file, bytes, existing);
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  const std::optional<struct stat>& existing) {
  if (existing && access(path.c_str(), W_OK) != 0) fail_to("write");
  const mode_t mode = existing ? 0600 : 0666;
  const std::filesystem::path temporary =
      path.parent_path() / (".reloop-" + std::to_string(getpid()) + ".tmp");
  const HeldSignals held;
  try {
    if (!write_unnamed(temporary, bytes, mode, existing))
      fill(File(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode), "write"), bytes, existing);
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
  while ((count = read(descriptor, buffer.data(), buffer.size())) < 0)
    wait_to_retry(descriptor, POLLIN, "read");
  bytes.append(buffer.data(), count);
  return count > 0;
}

std::string read_file(const std::string& path, std::size_t limit) {
  const std::optional<int> descriptor = own_descriptor(path, STDIN_FILENO);
  const File file(descriptor ? dup(*descriptor) : open(path.c_str(), O_RDONLY), "read");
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
    if (count < 0) wait_to_retry(descriptor, POLLOUT, "write");
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void write_file(const std::string& path, std::string_view bytes, bool is_binary) {
  if (const std::optional<int> descriptor = own_descriptor(path, STDOUT_FILENO))
    return write_stream(*descriptor, bytes, is_binary);
  const std::filesystem::path end = follow_links(path, "write");
  const std::optional<struct stat> existing = status_of(path, STDOUT_FILENO);
  if (is_descriptor_link(end) || (existing && !S_ISREG(existing->st_mode)))
    return write_stream(File(open(path.c_str(), O_WRONLY | O_APPEND), "write"), bytes, is_binary);
  replace_file(end, bytes, existing);
}

bool is_same_file(const std::string& input, const std::string& output) {
  const std::optional<struct stat> source = status_of(input, STDIN_FILENO);
  const std::optional<struct stat> target = status_of(output, STDOUT_FILENO);
  return source && target && S_ISREG(source->st_mode) && source->st_dev == target->st_dev &&
         source->st_ino == target->st_ino;
}

bool is_same_output(const std::string& one, const std::string& other) {
  if (one == "-" || other == "-") return one == other || is_same_file(one == "-" ? other : one, "-");
  std::error_code ignored;
  const auto full_path = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(follow_links(path, "write"), ignored),
                                             ignored);
  };
  return is_same_file(one, other) ||
         (!std::filesystem::exists(one, ignored) && full_path(one) == full_path(other));
}

bool is_descriptor(const std::string& output) {
  return output == "-" || is_descriptor_link(follow_links(output, "write"));
}

}  // namespace reloop::cli
