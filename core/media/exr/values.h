/* The attributes of every type that is made of numbers, as lists of those. */
#ifndef WEFT_MEDIA_EXR_VALUES_H
#define WEFT_MEDIA_EXR_VALUES_H

#include <ImfAttribute.h>

#include <memory>
#include <vector>

namespace exr {

using Numbers = std::vector<double>;

/* Empty for any other type. A float gives the shortest decimal that stands for it: 2.8, not 2.79999995. */
Numbers numbers_of(const Imf::Attribute &attribute);

/* Null unless that type can hold these numbers. */
std::unique_ptr<Imf::Attribute> attribute_from(const Numbers &numbers, const char *type);

/* The usual type for so many numbers of this kind. */
const char *type_for(const Numbers &numbers);

} // namespace exr

#endif
