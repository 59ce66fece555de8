/* Which extensions Weft honours. */
#ifndef WEFT_MEDIA_SCENE_GLTF_EXTENSIONS_H
#define WEFT_MEDIA_SCENE_GLTF_EXTENSIONS_H

#include <string_view>

namespace gltf {

/* Refuses the model unless Weft has the extension. */
void require_extension(std::string_view name);

/* Whether Weft has it. If not, this warns, unless the extension leaves the picture as it is. */
bool accept_extension(std::string_view name);

} // namespace gltf

#endif
