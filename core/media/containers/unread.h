/* The names of the formats that containers may hold and Weft does not read, for messages. */
#ifndef WEFT_MEDIA_CONTAINERS_UNREAD_H
#define WEFT_MEDIA_CONTAINERS_UNREAD_H

#include <stdint.h>

typedef struct unread_name {
  char text[64];
} unread_name;

unread_name unread_vulkan(uint32_t vulkan);
unread_name unread_dxgi(uint32_t dxgi);
unread_name unread_fourcc(uint32_t fourcc);

#endif
