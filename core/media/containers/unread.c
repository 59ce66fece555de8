#include "media/containers/unread.h"

#include <stdio.h>
#include <string.h>

typedef struct code_range {
  uint32_t first, last;
  const char *name; /* NULL after the last range */
} code_range;

static const code_range VULKAN[] = {
    {110, 121, "channels of 64 bits"},
    {127, 130, "a stencil"},
    {147, 152, "ETC2"},
    {153, 156, "EAC, of ETC2"},
    {157, 184, "ASTC"},
    {1000054000, 1000054007, "PVRTC"},
    {1000066000, 1000066013, "ASTC"},
    {1000156000, 1000156033, "YUV"},
    {1000288000, 1000288029, "ASTC"},
    {0},
};

static const code_range DXGI[] = {
    {19, 22, "a stencil"},      {44, 47, "a stencil"}, {66, 66, "texels of one bit"},
    {68, 69, "subsampled RGB"}, {100, 110, "YUV"},     {111, 114, "the indexes of a palette"},
    {130, 132, "YUV"},          {133, 187, "ASTC"},    {0},
};

/* The last takes any. */
static const struct {
  const char *start, *name;
} FOURCCS[] = {
    {"ETC", "ETC"},
    {"PTC", "PVRTC"},
    {"AS", "ASTC"},
    {"ATC", "ATC"},
    {"UYVY", "YUV"},
    {"YUY2", "YUV"},
    {"RGBG", "subsampled RGB"},
    {"GRGB", "subsampled RGB"},
    {"", "an unknown format"},
};

static unread_name by_number(const code_range *ranges, const char *kind, uint32_t code) {
  unread_name name;
  while (ranges->name && (code < ranges->first || code > ranges->last))
    ranges++;
  if (ranges->name)
    snprintf(name.text, sizeof name.text, "%s (%s %u)", ranges->name, kind, code);
  else
    snprintf(name.text, sizeof name.text, "the %s %u", kind, code);
  return name;
}

unread_name unread_vulkan(uint32_t vulkan) {
  return by_number(VULKAN, "VkFormat", vulkan);
}

unread_name unread_dxgi(uint32_t dxgi) {
  return by_number(DXGI, "DXGI format", dxgi);
}

unread_name unread_fourcc(uint32_t fourcc) {
  char letters[5] = {0};
  for (int i = 0; i < 4; i++) {
    letters[i] = (char)(fourcc >> 8 * i);
    if (letters[i] < ' ' || letters[i] > '~')
      return by_number(&(code_range){0}, "D3DFORMAT", fourcc);
  }
  size_t family = 0;
  while (strncmp(letters, FOURCCS[family].start, strlen(FOURCCS[family].start)) != 0)
    family++;
  unread_name name;
  snprintf(name.text, sizeof name.text, "%s (FourCC \"%s\")", FOURCCS[family].name, letters);
  return name;
}
