/* From what a script asks for to a processor of OpenColorIO. */
#pragma once

#include <OpenColorIO/OpenColorIO.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace OCIO = OCIO_NAMESPACE;

using Names = std::vector<std::string>;

/* It has a `file`, or else `from`. With neither `file` nor `to` it asks for a display's view. */
struct Request {
  std::optional<std::string> config, from, to, display, view, looks, file, id;
  std::string folder; /* where `file` is looked for first */
  std::map<std::string, std::string> context;
  bool is_inverse = false;
  bool is_trilinear = false;
};

/* What is thrown for a name that a config or a file lacks. */
struct UnknownName {
  std::string lack; /* such as "the config has no look" */
  std::string name;
  Names known;
};

/* What is thrown for any other failure that has a code of Weft's. */
struct Refusal {
  std::string code, message;
};

struct Answer {
  OCIO::ConstProcessorRcPtr processor;
  Names luts; /* the files that were read, but for the config */
  /* Whether what it takes, and what it gives, is known to be on a curve such as a log or a display's. */
  bool takes_codes = false, gives_codes = false;
};

/* Reads every file anew. Throws one of the above, or the library's own exceptions. */
Answer answer(const Request &request);
