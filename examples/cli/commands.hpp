#pragma once

#include "flags.hpp"

namespace cli {

/// Does what the command line asks, and prints the outcome. Throws on failure.
void run(const command_line& line);

}  // namespace cli
