#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace bench {

/// One end of a stream socket that carries a JSON object on each line.
class Channel {
 public:
  /// Takes over the descriptor.
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int socket() const { return socket_; }

  /// A peer that has gone shows in the next `receive`.
  void send(const nlohmann::ordered_json& message) const;

  /// Empty if the peer hangs up, or `keep_waiting`, asked twenty times a second, says no.
  std::optional<nlohmann::ordered_json> receive(const std::function<bool()>& keep_waiting = {});

  /// Tells the peer that nothing more will come.
  void hang_up() const;

 private:
  int socket_;
  std::string pending_;
};

}  // namespace bench
