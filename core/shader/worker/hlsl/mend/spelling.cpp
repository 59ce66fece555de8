#include "shader/worker/hlsl/mend/spelling.h"

#include <cctype>
#include <cstring>

namespace mend {
namespace {

bool is_in_word(char letter) {
  return isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

// The length of the integer in `2.xx`, whose dot glslang takes for a float's; 0 for anything else.
size_t swizzled_integer(const char *at) {
  size_t digits = strspn(at, "0123456789");
  return digits && at[digits] == '.' && strspn(at + digits + 1, "xyzwrgba") ? digits : 0;
}

// The length of 'a' or '\n'; 0 for an apostrophe in prose, which glslang refuses even under #if 0.
size_t character_literal(const char *at) {
  size_t last = at[1] == '\\' ? 2 : 1;
  return at[last] && at[last + 1] == '\'' ? last + 2 : 0;
}

bool is_error_directive(const char *at) {
  return *at == '#' && strncmp(at + 1 + strspn(at + 1, " \t"), "error", strlen("error")) == 0;
}

} // namespace

std::string respell(const char *text) {
  std::string spelled;
  bool in_message = false;
  for (const char *at = text; *at;) {
    in_message = *at != '\n' && (in_message || is_error_directive(at));
    bool starts_word = at == text || (!is_in_word(at[-1]) && at[-1] != '.');
    size_t integer = starts_word ? swizzled_integer(at) : 0;
    size_t kept = *at == '\'' ? character_literal(at) : integer ? integer : 1;
    spelled.append(at, kept);
    // Outside a message, a stray apostrophe must still be an error wherever it is compiled.
    if (integer || !kept)
      spelled += integer || in_message ? ' ' : '`';
    at += kept ? kept : 1;
  }
  return spelled;
}

} // namespace mend
