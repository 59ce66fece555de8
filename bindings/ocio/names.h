/* Checks the names in a request, since the library's own messages do not say which there are. Each check
 * throws an UnknownName. */
#pragma once

#include "request.h"

void check_space(const OCIO::Config &config, const std::string &name);
void check_view(const OCIO::Config &config, const std::string &display, const std::string &view);
void check_looks(const OCIO::Config &config, const std::string &looks);

/* The names in a list of looks, with those of its fallbacks. */
Names looks_in(const std::string &looks);
