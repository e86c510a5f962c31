#pragma once

#include <string>
#include <vector>

#include "support/server_script.hpp"

namespace support {

/// An HTTP proxy, for CONNECT and for plain requests. It takes 127.0.0.1, `localhost` and every name under
/// `localhost` to mean loopback, and refuses any other host with 403.
class forward_proxy {
 public:
  /// Given "USER:PASSWORD", it answers 407 to a request without that Basic authorization.
  explicit forward_proxy(const std::string& login = "") : script_("forward_proxy.py", {login}) {
    script_.read_facts({&url});
  }

  std::string url;  ///< http://127.0.0.1:PORT

  /// "CONNECT HOST:PORT" or "METHOD URL", for each request so far.
  std::vector<std::string> passed() const { return script_.events("passed "); }
  std::vector<std::string> refused() const { return script_.events("refused "); }

 private:
  server_script script_;
};

}  // namespace support
