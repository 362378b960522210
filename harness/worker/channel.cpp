#include "harness/worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <nlohmann/json.hpp>

namespace bench {

using Json = nlohmann::ordered_json;

Channel::~Channel() { close(socket_); }

void Channel::send(const Json& message) const {
  const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    rest.remove_prefix(sent);
  }
}

std::optional<Json> Channel::receive(const std::function<bool()>& keep_waiting) {
  constexpr int kPollMilliseconds = 50;
  while (pending_.find('\n') == std::string::npos) {
    if (pollfd wanted{socket_, POLLIN, 0};
        keep_waiting && poll(&wanted, 1, kPollMilliseconds) <= 0) {
      if (!keep_waiting()) return std::nullopt;
      continue;
    }
    std::array<char, 4096> block;
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_, block.data(), block.size()));
    if (count <= 0) return std::nullopt;
    pending_.append(block.data(), count);
  }
  const std::size_t length = pending_.find('\n');
  Json message = Json::parse(std::string_view(pending_).substr(0, length));
  pending_.erase(0, length + 1);
  return message;
}

void Channel::hang_up() const { shutdown(socket_, SHUT_WR); }

}  // namespace bench
