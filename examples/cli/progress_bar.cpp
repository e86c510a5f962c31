#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <stop_token>
#include <string>

#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>
#include <indicators/progress_bar.hpp>

#include "progress_bar.hpp"
#include "units.hpp"

namespace cli {
namespace {

std::string status(double fetched, double expected, std::uint64_t rows, double seconds) {
  std::string text = fmt::format("{}/s, {}", in_bytes(fetched / seconds), counted(rows, "row"));
  if (fetched == 0) return text;
  const auto left = std::lround((expected - fetched) / fetched * seconds);
  return fmt::format("{}, {}:{:02} left", text, left / 60, left % 60);
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 20 ? size.ws_col : 80;
}

void paint(const std::stop_token& stop, const streamload::counters& progress) {
  namespace option = indicators::option;
  // A line that wraps could not be painted over.
  const std::size_t columns = terminal_columns();
  const std::size_t bar_width = columns >= 80 ? 20 : 5;
  indicators::ProgressBar bar{option::BarWidth{bar_width}, option::ShowPercentage{true},
                              option::Stream{std::cerr}};
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
    const auto fetched = static_cast<double>(progress.bytes_fetched);
    const double expected = std::max({static_cast<double>(progress.bytes_expected), fetched, 1.0});
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    bar.set_option(option::PostfixText{status(fetched, expected, progress.rows_parsed, elapsed.count())
                                           .substr(0, columns - bar_width - 10)});
    // At 100 the bar would end its line, though the commit is still to come.
    bar.set_progress(std::min(static_cast<std::size_t>(100 * fetched / expected), std::size_t{99}));
  }
  std::cerr << "\r\033[K" << std::flush;
}

}  // namespace

progress_bar::progress_bar(const streamload::counters& progress)
    : painter_([&progress](const std::stop_token& stop) { paint(stop, progress); }) {}

}  // namespace cli
