#include <algorithm>
#include <csignal>
#include <map>

#include "support/fault_injector.hpp"

namespace support {
namespace {

const std::map<fault, std::string>& fault_names() {
  static const std::map<fault, std::string> names{
      {fault::throttle, "throttle"},
      {fault::throttle_with_retry_after, "throttle_with_retry_after"},
      {fault::internal_error, "internal_error"},
      {fault::reset, "reset"},
      {fault::lost_reply, "lost_reply"},
      {fault::cut_body, "cut_body"},
      {fault::stalled_body, "stalled_body"},
      {fault::ignored_range, "ignored_range"},
      {fault::empty_page, "empty_page"},
      {fault::error_in_completion, "error_in_completion"},
  };
  return names;
}

std::vector<std::string> injector_arguments(const object_server& store, const fault_options& options) {
  std::vector<std::string> arguments{
      "--upstream=" + store.endpoint_url,
      "--ca-file=" + store.ca_file,
      "--dialect=" + store.dialect(),
      "--seed=" + std::to_string(options.seed),
      "--rate=" + std::to_string(options.rate),
      "--retry-after=" + std::to_string(options.retry_after.count()),
      "--hold=" + std::to_string(options.hold_ranged_get),
  };
  for (const fault kind : options.kinds) arguments.push_back("--kind=" + fault_names().at(kind));
  if (options.hold_later_too) arguments.emplace_back("--hold-later");
  if (!options.https) arguments.emplace_back("--plain");
  arguments.emplace_back("--");
  const auto curl = store.curl_command();
  arguments.insert(arguments.end(), curl.begin(), curl.end());
  return arguments;
}

}  // namespace

std::set<fault> every_fault() {
  std::set<fault> kinds;
  for (const auto& [kind, name] : fault_names()) kinds.insert(kind);
  return kinds;
}

fault_injector::fault_injector(const object_server& store, const fault_options& options)
    : script_("fault_injector.py", injector_arguments(store, options)) {
  script_.read_facts({&endpoint_url, &ca_file});
}

std::vector<std::string> fault_injector::requests() const { return script_.events("request "); }

std::size_t fault_injector::faults() const { return script_.events("fault ").size(); }

std::size_t fault_injector::faults(fault kind) const {
  return static_cast<std::size_t>(std::ranges::count(script_.events("fault "), fault_names().at(kind)));
}

void fault_injector::wait_until_held() {
  script_.process().wait_until([this] { return !script_.events("held").empty(); });
}

void fault_injector::release() { script_.process().signal(SIGUSR1); }

}  // namespace support
