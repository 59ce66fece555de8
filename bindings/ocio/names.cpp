#include "names.h"

#include <algorithm>
#include <strings.h>

namespace {

Names space_names(const OCIO::Config &config) {
  Names names;
  for (int i = 0; i < config.getNumColorSpaces(); i++)
    names.emplace_back(config.getColorSpaceNameByIndex(i));
  for (int i = 0; i < config.getNumRoles(); i++)
    names.emplace_back(config.getRoleName(i));
  for (int i = 0; i < config.getNumNamedTransforms(); i++)
    names.emplace_back(config.getNamedTransformNameByIndex(i));
  for (int i = 0; i < config.getNumColorSpaces(); i++) {
    const auto space = config.getColorSpace(config.getColorSpaceNameByIndex(i));
    for (size_t alias = 0; alias < space->getNumAliases(); alias++)
      names.emplace_back(space->getAlias(alias));
  }
  return names;
}

Names display_names(const OCIO::Config &config) {
  Names names;
  for (int i = 0; i < config.getNumDisplaysAll(); i++)
    names.emplace_back(config.getDisplayAll(i));
  return names;
}

Names view_names(const OCIO::Config &config, const std::string &display) {
  Names names;
  for (const auto type : {OCIO::VIEW_DISPLAY_DEFINED, OCIO::VIEW_SHARED})
    for (int i = 0; i < config.getNumViews(type, display.c_str()); i++)
      names.emplace_back(config.getView(type, display.c_str(), i));
  return names;
}

Names look_names(const OCIO::Config &config) {
  Names names;
  for (int i = 0; i < config.getNumLooks(); i++)
    names.emplace_back(config.getLookNameByIndex(i));
  return names;
}

void check_among(const std::string &lack, const std::string &name, const Names &known) {
  for (const std::string &other : known)
    if (strcasecmp(name.c_str(), other.c_str()) == 0)
      return;
  throw UnknownName{lack, name, known};
}

} // namespace

void check_space(const OCIO::Config &config, const std::string &name) {
  if (!config.getColorSpace(name.c_str()) && !config.getNamedTransform(name.c_str()))
    throw UnknownName{"the config has no colour space", name, space_names(config)};
}

void check_view(const OCIO::Config &config, const std::string &display, const std::string &view) {
  check_among("the config has no display", display, display_names(config));
  check_among("the display \"" + display + "\" has no view", view, view_names(config, display));
}

void check_looks(const OCIO::Config &config, const std::string &looks) {
  for (const std::string &look : looks_in(looks))
    check_among("the config has no look", look, look_names(config));
}

/* Commas and colons join looks, a bar comes before a fallback, and a sign gives the direction. */
Names looks_in(const std::string &looks) {
  Names names;
  size_t start = 0;
  while ((start = looks.find_first_not_of(",:|+- \t", start)) != std::string::npos) {
    const size_t end = std::min(looks.find_first_of(",:|", start), looks.size());
    names.push_back(looks.substr(start, looks.find_last_not_of(" \t", end - 1) + 1 - start));
    start = end;
  }
  return names;
}
