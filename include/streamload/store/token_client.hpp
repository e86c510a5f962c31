#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/printable.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/client.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/retry.hpp>

namespace streamload {

inline http::request form_post(std::string_view url, const std::vector<http::field>& fields) {
  http::request post = http::request_for(url);
  post.method = "POST";
  post.headers.push_back({"content-type", "application/x-www-form-urlencoded"});
  post.body = block::copy_of(http::encode_fields(fields));
  return post;
}

/// How a `credential_source` talks to token and metadata services. It follows no redirect, and its errors
/// show nothing of a request or a reply but a status and a code. `service` is what they call the other side.
class token_client {
 public:
  explicit token_client(const std::string& ca_file)
      : patient_(ca_file, std::chrono::seconds(10)), hasty_(ca_file, std::chrono::seconds(1)) {}

  /// The body of the answer. Throws `http::refused` unless that is a success.
  task<std::string> ask(http::request request, std::string service) {
    return http::with_retries<std::string>(
        {{.retries = 6}, patient_}, [this, request = std::move(request), service = std::move(service)] {
          return ask_once(patient_, request, service);
        });
  }

  /// Likewise, from a service that only some machines have. Gives nothing, and soon, if it is not there.
  task<std::optional<std::string>> probe(http::request request, std::string service) {
    try {
      if (!patient_.has_connected()) co_return co_await ask_once(hasty_, request, service);
    } catch (const error& failure) {
      if (failure.kind() == error_kind::cancelled) throw;
      const auto* const answer = dynamic_cast<const http::refused*>(&failure);
      if (answer == nullptr || failure.kind() != error_kind::unavailable) co_return std::nullopt;
    }
    co_return co_await ask(std::move(request), std::move(service));
  }

 private:
  static constexpr std::size_t max_answer_bytes = std::size_t{1} << 20;

  static task<std::string> ask_once(http::client& client, const http::request& request,
                                    const std::string& service) {
    try {
      http::reply reply = co_await client.send(request, 4096);
      std::string body = co_await reply.text(max_answer_bytes);
      const int status = reply.head().status;
      if (status / 100 == 2) co_return body;
      const error meaning(status >= 500 || status == 429 ? error_kind::unavailable : error_kind::denied,
                          fmt::format("{} gives no credentials (HTTP {}{})", service, status, code_in(body)));
      throw http::refused(meaning, reply.head());
    } catch (const http::refused&) {
      throw;
    } catch (const error& failure) {
      throw error(failure.kind(),
                  fmt::format("cannot get credentials from {}: {}", service, failure.cause()));
    }
  }

  // The one word that XML and JSON errors lead with. What else they say can quote the request.
  static std::string code_in(std::string_view body) {
    for (const std::string_view label : {"<Code>", "\"Code\":", "\"error\":"}) {
      if (body.find(label) == body.npos) continue;
      body.remove_prefix(body.find(label) + label.size());
      body.remove_prefix(std::min(body.find_first_not_of(" \""), body.size()));
      return ' ' + printable(body.substr(0, std::min<std::size_t>(body.find_first_of("<\" "), 60)));
    }
    return "";
  }

  http::client patient_;
  http::client hasty_;
};

}  // namespace streamload
