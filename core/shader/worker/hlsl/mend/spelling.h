#ifndef WEFT_SHADER_WORKER_HLSL_MEND_SPELLING_H
#define WEFT_SHADER_WORKER_HLSL_MEND_SPELLING_H

#include <string>

namespace mend {

// The same HLSL, on the same lines, as glslang's scanner can read it.
std::string respell(const char *text);

} // namespace mend

#endif
