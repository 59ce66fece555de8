/* Writing a whole texture as a KTX2 or a DDS file. */
#ifndef WEFT_MEDIA_CONTAINERS_WRITE_H
#define WEFT_MEDIA_CONTAINERS_WRITE_H

#include "media/codec.h"
#include "weft/container.h"

/* Whether the name ends as that of either. */
bool is_container_name(const char *path);

/* What weft_picture_write_as writes for a plane of such a name. */
weft_container container_of_plane(const weft_plane *plane, const weft_picture_desc *desc);

/* For a container whose format has codes, and is the sRGB one if its values are on that curve. They leave the
 * job's `from` alone. */
weft_status encode_ktx2(const encoding *job, const weft_container *from);
weft_status encode_dds(const encoding *job, const weft_container *from);

#endif
