#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <streamload/core/error.hpp>
#include <streamload/core/handle.hpp>
#include <streamload/http/tls_context.hpp>

namespace streamload::http {

/// The client's side of one TLS connection, without I/O: the caller carries its bytes both ways.
class tls_session {
 public:
  /// The most that OpenSSL can hold of a record that it has not finished.
  static constexpr std::size_t max_record_bytes = SSL3_RT_MAX_PACKET_SIZE;

  /// `ticket` is that of `host`, and must outlive the session.
  tls_session(const tls_context& context, std::string host, tls_ticket& ticket)
      : host_(std::move(host)), ssl_(SSL_new(context.get())) {
    BIO* const bio = ssl_ ? BIO_new(bio_method()) : nullptr;
    if (bio == nullptr) throw error(error_kind::system, "cannot set up TLS: " + take_openssl_error());
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_connect_state(ssl_.get());
    expect_host();
    ticket.offer_on(ssl_.get());
  }
  tls_session(const tls_session&) = delete;
  tls_session& operator=(const tls_session&) = delete;

  /// Supplies bytes from the server, which must stay in place until `needs_input()`.
  void feed(std::string_view ciphertext) noexcept { input_ = ciphertext; }
  [[nodiscard]] bool needs_input() const noexcept { return input_.empty(); }

  /// What is waiting to be sent to the server.
  [[nodiscard]] std::string take_output() { return std::exchange(output_, {}); }

  /// Goes on with the handshake; true once it is complete and the server is verified.
  bool handshake() {
    ERR_clear_error();
    const int status = SSL_do_handshake(ssl_.get());
    if (status == 1 || SSL_get_error(ssl_.get(), status) == SSL_ERROR_WANT_READ) return status == 1;
    const std::string reason = take_openssl_error();
    const long verdict = SSL_get_verify_result(ssl_.get());
    if (verdict == X509_V_OK) {
      throw error(error_kind::store,
                  fmt::format("the TLS handshake with {} failed: {}; check that the endpoint speaks HTTPS",
                              host_, reason));
    }
    const bool wrong_name =
        verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
    throw error(error_kind::certificate,
                fmt::format("the certificate of {} cannot be verified: {}; {}", host_,
                            X509_verify_cert_error_string(verdict),
                            wrong_name ? "use a host name that it was issued for"
                                       : "if a private authority issued it, name that one's certificate in "
                                         "ca_file (--ca-file)"));
  }

  void encrypt(std::string_view plaintext) {
    std::size_t written = 0;
    if (SSL_write_ex(ssl_.get(), plaintext.data(), plaintext.size(), &written) != 1) fail();
  }

  /// Decrypts until `into` is full or the input runs out, and gives the count.
  std::size_t decrypt(std::span<char> into) {
    ERR_clear_error();
    std::size_t filled = 0;
    while (filled < into.size() && !closed_) {
      std::size_t count = 0;
      const int status = SSL_read_ex(ssl_.get(), into.data() + filled, into.size() - filled, &count);
      filled += count;
      if (status == 1) continue;
      const int cause = SSL_get_error(ssl_.get(), status);
      if (cause == SSL_ERROR_WANT_READ) break;
      if (cause != SSL_ERROR_ZERO_RETURN) fail();
      closed_ = true;
    }
    return filled;
  }

  /// Whether the handshake took the short way, with a ticket.
  [[nodiscard]] bool resumed() const noexcept { return SSL_session_reused(ssl_.get()) == 1; }

  /// Whether the server has ended the session in good order.
  [[nodiscard]] bool closed() const noexcept { return closed_; }

 private:
  void expect_host() {
    X509_VERIFY_PARAM* const expected = SSL_get0_param(ssl_.get());
    if (X509_VERIFY_PARAM_set1_ip_asc(expected, host_.c_str()) == 1) return;
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (host_.empty() || X509_VERIFY_PARAM_set1_host(expected, host_.data(), host_.size()) != 1 ||
        SSL_ctrl(ssl_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host_.data()) != 1) {
      throw error(error_kind::usage, excerpt(host_) + " is not a host name");
    }
  }

  [[noreturn]] static void fail() {
    throw error(error_kind::unavailable, "the TLS connection failed: " + take_openssl_error());
  }

  static int read_input(BIO* bio, char* into, std::size_t size, std::size_t* count) {
    std::string_view& input = static_cast<tls_session*>(BIO_get_data(bio))->input_;
    *count = input.copy(into, size);
    input.remove_prefix(*count);
    BIO_clear_retry_flags(bio);
    if (*count == 0) BIO_set_retry_read(bio);
    return *count == 0 ? 0 : 1;
  }

  static int write_output(BIO* bio, const char* from, std::size_t size, std::size_t* count) {
    static_cast<tls_session*>(BIO_get_data(bio))->output_.append(from, size);
    *count = size;
    return 1;
  }

  static const BIO_METHOD* bio_method() {
    static BIO_METHOD* const method = [] {
      BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "streamload");
      BIO_meth_set_read_ex(made, read_input);
      BIO_meth_set_write_ex(made, write_output);
      BIO_meth_set_ctrl(made,
                        [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
      return made;
    }();
    return method;
  }

  std::string host_;
  std::string_view input_;
  std::string output_;
  bool closed_ = false;
  handle<SSL, SSL_free> ssl_;
};

}  // namespace streamload::http
