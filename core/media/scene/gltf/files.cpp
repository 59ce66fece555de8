#include "media/scene/gltf/files.h"

#include "media/scene/beside.h"
#include "media/scene/model.h"
#include "media/scene/report.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tiny_gltf.h>
#include <unistd.h>

namespace gltf {

namespace {

enum : uint32_t { GLB_HEAD = 12, CHUNK_HEAD = 8, CHUNK_JSON = 0x4E4F534A, CHUNK_BINARY = 0x004E4942 };

/* Mapped, so that vertices go from the file to Weft with no copy on the way. */
bytes map_file(const char *path) {
  int file = open(path, O_RDONLY | O_NONBLOCK);
  struct stat about;
  if (file < 0 || fstat(file, &about) != 0)
    refuse("missing-file", "it needs the file \"%s\": %s", path, strerror(errno));
  if (!S_ISREG(about.st_mode))
    refuse("bad-file", "\"%s\" is not a plain file", path);
  if (about.st_size > INT32_MAX)
    refuse("limit", "the file \"%s\" has over 2 GiB", path);
  size_t size = about.st_size;
  const void *mapped = size ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
  if (mapped == MAP_FAILED)
    refuse(errno == ENOMEM ? "limit" : "bad-file", "\"%s\" cannot be read: %s", path, strerror(errno));
  close(file);
  return {static_cast<const char *>(mapped), size};
}

uint32_t word_at(bytes file, size_t offset) {
  uint32_t word;
  memcpy(&word, file.data() + offset, sizeof word);
  return word;
}

container split_glb(bytes file) {
  if (file.size() >= GLB_HEAD && word_at(file, 4) != 2)
    refuse("unsupported", "it is glTF %u.0, and Weft reads glTF 2.0", word_at(file, 4));
  if (file.size() < GLB_HEAD + CHUNK_HEAD)
    refuse("bad-file", "it is cut short, after %zu bytes", file.size());
  if (word_at(file, GLB_HEAD + 4) != CHUNK_JSON)
    refuse("bad-file", "its first chunk is not JSON");
  container found;
  for (size_t at = GLB_HEAD; at + CHUNK_HEAD <= file.size() && !found.binary.data();) {
    size_t size = word_at(file, at);
    if (size > file.size() - at - CHUNK_HEAD)
      refuse("bad-file", "it is cut short, in a chunk of %zu bytes", size);
    if (at == GLB_HEAD)
      found.json = file.substr(at + CHUNK_HEAD, size);
    else if (word_at(file, at + 4) == CHUNK_BINARY)
      found.binary = file.substr(at + CHUNK_HEAD, size);
    at += CHUNK_HEAD + (size + 3) / 4 * 4;
    if (at >= word_at(file, 8))
      break;
  }
  return found;
}

bool has_scheme(std::string_view uri, std::string_view scheme) {
  return uri.size() >= scheme.size() && !strncasecmp(uri.data(), scheme.data(), scheme.size());
}

/* tinygltf's own decoder is for forms: it takes "+" for a space, and spoils a "%" that stands alone. */
std::string percent_decoded(std::string_view text) {
  if (text.find('%') == text.npos)
    return std::string(text);
  std::string decoded;
  for (size_t i = 0; i < text.size(); i++) {
    bool is_escape = text[i] == '%' && i + 2 < text.size() && isxdigit((unsigned char)text[i + 1]) &&
                     isxdigit((unsigned char)text[i + 2]);
    decoded += is_escape ? (char)std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16) : text[i];
    i += is_escape ? 2 : 0;
  }
  return decoded;
}

bytes kept(const void *data, size_t size) {
  return {static_cast<const char *>(model_copy(data, size, 1)), size};
}

/* tinygltf knows only a few types of data, so it is told that each is plain bytes. */
bytes decode_data_uri(std::string_view uri) {
  size_t comma = uri.find(',');
  if (comma == uri.npos)
    refuse("bad-file", "a data URI has no comma");
  std::string payload = percent_decoded(uri.substr(comma + 1)), type;
  if (payload.empty() || comma < 7 || !has_scheme(uri.substr(comma - 7), ";base64"))
    return kept(payload.data(), payload.size());
  std::vector<unsigned char> data;
  if (!tinygltf::DecodeDataURI(&data, type, payload.insert(0, "data:application/octet-stream;base64,"), 0,
                               false))
    refuse("bad-file", "a data URI is not in base64, as it claims to be");
  return kept(data.data(), data.size());
}

bool is_remote_uri(std::string_view uri) {
  return uri.find("://") != uri.npos && !has_scheme(uri, "file:");
}

} // namespace

container open_container(const char *path) {
  bytes file = map_file(path);
  container found = file.substr(0, 4) == "glTF" ? split_glb(file) : container{file, {}};
  if (found.json.substr(0, 3) == "\xef\xbb\xbf")
    found.json.remove_prefix(3);
  return found;
}

bool is_data_uri(std::string_view uri) {
  return has_scheme(uri, "data:");
}

/* Some exporters write a path just as their system spells it, which counts if only it names a file. */
std::string path_of_uri(std::string_view uri, const std::string &folder) {
  if (has_scheme(uri, "file://"))
    uri.remove_prefix(7);
  std::string proper = percent_decoded(uri), spelled(uri);
  const char *found = find_beside(folder.c_str(), proper.c_str());
  found = found ? found : find_beside(folder.c_str(), spelled.c_str());
  std::replace(proper.begin(), proper.end(), '\\', '/');
  return found ? found : proper;
}

bytes read_uri(std::string_view uri, const std::string &folder) {
  if (is_data_uri(uri))
    return decode_data_uri(uri);
  if (is_remote_uri(uri))
    refuse("unsupported", "it needs \"%s\", and Weft reads only local files", std::string(uri).c_str());
  std::string path = path_beside(folder.c_str(), path_of_uri(uri, folder).c_str());
  note_source(path.c_str());
  return map_file(path.c_str());
}

} // namespace gltf
