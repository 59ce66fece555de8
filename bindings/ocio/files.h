/* The files that a request names. Each function throws as `answer` does. */
#pragma once

#include "request.h"

#include <filesystem>

/* The absolute path of a file that exists, and is within the limit. */
std::string checked_path(const std::filesystem::path &path);

/* The same of a request's `file`. This may take the variables out of the context. */
std::string find_lut(OCIO::Context &context, const Request &request);

/* What the library is to be told for the correction `id` of a file. An empty one means the only one. */
std::string correction_in(const std::string &path, const std::string &id);

/* A file, or a temporary copy without its byte order mark, which the library allows only in XML. */
class UnmarkedFile {
public:
  explicit UnmarkedFile(const std::string &path);
  ~UnmarkedFile();
  UnmarkedFile(const UnmarkedFile &) = delete;
  UnmarkedFile &operator=(const UnmarkedFile &) = delete;

  const std::string &path() const {
    return path_;
  }

private:
  std::string path_;
  std::string folder_; /* of the copy */
};
