/* From what a script asks for to a processor of OpenColorIO. */
#pragma once

#include <OpenColorIO/OpenColorIO.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace OCIO = OCIO_NAMESPACE;

/* It has a `file`, or else `from`. With neither `file` nor `to` it asks for a display's view. */
struct Request {
  std::optional<std::string> config, from, to, display, view, looks, file, id;
  std::string folder; /* where `file` is looked for first */
  std::map<std::string, std::string> context;
  bool is_inverse = false;
  bool is_trilinear = false;
};

/* What is thrown for a name that the config lacks. */
struct UnknownName {
  std::string noun, name;
  std::vector<std::string> known;
};

/* What is thrown for any other failure that has a code of Weft's. */
struct Refusal {
  std::string code, message;
};

/* Reads every file anew. Throws one of the above, or the library's own exceptions. */
OCIO::ConstProcessorRcPtr processor_for(const Request &request);
