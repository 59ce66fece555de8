#include "files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <strings.h>

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t MOST_MIB = 256;

bool is_file(const fs::path &path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool holds_corrections(const fs::path &path) {
  const auto endings = {".cc", ".ccc", ".cdl"};
  return std::any_of(endings.begin(), endings.end(),
                     [&](const char *ending) { return strcasecmp(path.extension().c_str(), ending) == 0; });
}

/* One with no id goes by its place, from 0. */
Names correction_ids(const std::string &path) {
  const OCIO::GroupTransformRcPtr group = OCIO::CDLTransform::CreateGroupFromFile(path.c_str());
  Names ids;
  for (int i = 0; i < group->getNumTransforms(); i++) {
    const std::string id = OCIO::DynamicPtrCast<const OCIO::CDLTransform>(group->getTransform(i))->getID();
    ids.push_back(id.empty() ? std::to_string(i) : id);
  }
  return ids;
}

} // namespace

std::string checked_path(const fs::path &path) {
  if (!is_file(path))
    throw Refusal{"missing-file", "there is no file \"" + path.string() + '"'};
  if (fs::file_size(path) > MOST_MIB << 20)
    throw Refusal{"limit",
                  '"' + path.string() + "\" is over the limit of " + std::to_string(MOST_MIB) + " MiB"};
  return fs::absolute(path).string();
}

std::string find_lut(OCIO::Context &context, const Request &request) {
  const fs::path folder = request.folder;
  const std::string given = request.file.value_or("");
  if (is_file(folder / given)) {
    /* In the name of a file that exists, $ and % are only characters. */
    context.clearStringVars();
    return checked_path(folder / given);
  }
  const std::string name = context.resolveStringVar(given.c_str());
  if (request.config && !is_file(folder / name))
    return checked_path(context.resolveFileLocation(name.c_str()));
  return checked_path(folder / name);
}

std::string correction_in(const std::string &path, const std::string &id) {
  if (!holds_corrections(path)) {
    if (!id.empty())
      throw Refusal{"bad-value", "id is for a .cc, .ccc or .cdl file, which \"" + path + "\" is not"};
    return id;
  }
  const Names ids = correction_ids(path);
  if (id.empty() && ids.size() == 1)
    return ids[0];
  for (size_t i = 0; i < ids.size(); i++)
    if (id == ids[i] || id == std::to_string(i))
      return id;
  if (id.empty())
    throw UnknownName{'"' + path + "\" has " + std::to_string(ids.size()) + " corrections, and needs an id",
                      id, ids};
  throw UnknownName{'"' + path + "\" has no correction", id, ids};
}

UnmarkedFile::UnmarkedFile(const std::string &path) : path_(path) {
  std::ifstream file(path, std::ios::binary);
  std::string start(3, '\0');
  if (!file.read(start.data(), 3) || start != "\xef\xbb\xbf" || file.peek() == '<')
    return;
  std::string folder = fs::temp_directory_path() / "weft-XXXXXX";
  if (!mkdtemp(folder.data()))
    throw Refusal{"io", "cannot make a temporary folder for a copy of \"" + path +
                            "\" without its byte order mark"};
  folder_ = folder;
  path_ = folder / fs::path(path).filename();
  std::ofstream(path_, std::ios::binary) << file.rdbuf();
}

UnmarkedFile::~UnmarkedFile() {
  std::error_code ignored;
  if (!folder_.empty())
    fs::remove_all(folder_, ignored);
}
