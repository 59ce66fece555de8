#include "request.h"

#include <filesystem>
#include <regex>
#include <strings.h>

namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr uintmax_t MOST_MIB = 256;

/* ---- Names ---- */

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

void check_among(const std::string &noun, const std::string &name, const Names &known) {
  for (const std::string &other : known)
    if (strcasecmp(name.c_str(), other.c_str()) == 0)
      return;
  throw UnknownName{noun, name, known};
}

void check_space(const OCIO::Config &config, const std::string &name) {
  if (!config.getColorSpace(name.c_str()) && !config.getNamedTransform(name.c_str()))
    throw UnknownName{"colour space", name, space_names(config)};
}

/* Commas and colons join looks, a bar comes before a fallback, and a sign gives the direction. */
void check_looks(const OCIO::Config &config, const std::string &looks) {
  const std::regex name(R"([^-+,:|\s]([^,:|]*[^,:|\s])?)");
  for (std::sregex_iterator found(looks.begin(), looks.end(), name), end; found != end; ++found)
    check_among("look", found->str(), look_names(config));
}

std::string display_of(const OCIO::Config &config, const Request &request) {
  return request.display.value_or(config.getDefaultDisplay());
}

/* A config's viewing rules may give each colour space a default view of its own. */
std::string view_of(const OCIO::Config &config, const Request &request) {
  const std::string display = display_of(config, request);
  if (request.view)
    return *request.view;
  if (config.getColorSpace(request.from->c_str()) &&
      config.getNumViews(display.c_str(), request.from->c_str()))
    return config.getView(display.c_str(), request.from->c_str(), 0);
  return config.getDefaultView(display.c_str());
}

/* The library's own messages do not say which names there are. */
void check_names(const OCIO::Config &config, const OCIO::Context &context, const Request &request) {
  check_space(config, context.resolveStringVar(request.from->c_str()));
  if (request.to) {
    check_space(config, context.resolveStringVar(request.to->c_str()));
  } else {
    const std::string display = display_of(config, request);
    check_among("display", display, display_names(config));
    check_among("view of \"" + display + "\" named", view_of(config, request), view_names(config, display));
  }
  check_looks(config, request.looks.value_or(""));
}

/* ---- Files ---- */

bool is_file(const fs::path &path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string checked_path(const fs::path &path) {
  if (!is_file(path))
    throw Refusal{"missing-file", "there is no file \"" + path.string() + "\""};
  if (fs::file_size(path) > MOST_MIB << 20)
    throw Refusal{"limit",
                  '"' + path.string() + "\" is over the limit of " + std::to_string(MOST_MIB) + " MiB"};
  return fs::absolute(path).string();
}

OCIO::ConstConfigRcPtr open_config(const std::optional<std::string> &name) {
  if (!name)
    return OCIO::Config::CreateRaw();
  if (name->rfind("ocio://", 0) != 0)
    return OCIO::Config::CreateFromFile(checked_path(*name).c_str());
  if (OCIO::GetVersionHex() < 0x02020000)
    throw Refusal{"unsupported", '"' + *name + "\" is a built-in config, and OpenColorIO " +
                                     OCIO::GetVersion() +
                                     " has none; give a config's file, or build Weft with 2.2 or later"};
  return OCIO::Config::CreateFromFile(name->c_str());
}

OCIO::ContextRcPtr context_for(const OCIO::Config &config, const Request &request) {
  OCIO::ContextRcPtr context = config.getCurrentContext()->createEditableCopy();
  if (!request.config) {
    context->setEnvironmentMode(OCIO::ENV_ENVIRONMENT_LOAD_ALL);
    context->loadEnvironment();
  }
  for (const auto &[name, value] : request.context)
    context->setStringVar(name.c_str(), value.c_str());
  return context;
}

/* In the name of a file that exists, $ and % are only characters. */
std::string find_file(OCIO::Context &context, const Request &request) {
  const fs::path folder = request.folder;
  if (is_file(folder / *request.file)) {
    context.clearStringVars();
    return checked_path(folder / *request.file);
  }
  const std::string name = context.resolveStringVar(request.file->c_str());
  if (request.config && !is_file(folder / name))
    return checked_path(context.resolveFileLocation(name.c_str()));
  return checked_path(folder / name);
}

/* ---- Transforms ---- */

OCIO::TransformDirection direction_of(const Request &request) {
  return request.is_inverse ? OCIO::TRANSFORM_DIR_INVERSE : OCIO::TRANSFORM_DIR_FORWARD;
}

OCIO::ConstProcessorRcPtr through_file(const OCIO::ConstConfigRcPtr &config,
                                       const OCIO::ContextRcPtr &context, const Request &request) {
  const auto transform = OCIO::FileTransform::Create();
  const std::string id = context->resolveStringVar(request.id.value_or("").c_str());
  transform->setCCCId(id.c_str());
  transform->setSrc(find_file(*context, request).c_str());
  transform->setInterpolation(request.is_trilinear ? OCIO::INTERP_LINEAR : OCIO::INTERP_BEST);
  return config->getProcessor(context, transform, direction_of(request));
}

OCIO::ConstProcessorRcPtr between_spaces(const OCIO::ConstConfigRcPtr &config,
                                         const OCIO::ContextRcPtr &context, const Request &request) {
  if (request.looks.value_or("").empty()) {
    const auto transform = OCIO::ColorSpaceTransform::Create();
    transform->setSrc(request.from->c_str());
    transform->setDst(request.to->c_str());
    return config->getProcessor(context, transform, direction_of(request));
  }
  const auto transform = OCIO::LookTransform::Create();
  transform->setSrc(request.from->c_str());
  transform->setDst(request.to->c_str());
  transform->setLooks(request.looks->c_str());
  return config->getProcessor(context, transform, direction_of(request));
}

OCIO::ConstProcessorRcPtr to_display(const OCIO::ConstConfigRcPtr &config, const OCIO::ContextRcPtr &context,
                                     const Request &request) {
  const auto transform = OCIO::DisplayViewTransform::Create();
  transform->setSrc(request.from->c_str());
  transform->setDisplay(display_of(*config, request).c_str());
  transform->setView(view_of(*config, request).c_str());
  transform->setDirection(direction_of(request));
  if (!request.looks)
    return config->getProcessor(context, transform, OCIO::TRANSFORM_DIR_FORWARD);
  const auto pipeline = OCIO::LegacyViewingPipeline::Create();
  pipeline->setDisplayViewTransform(transform);
  pipeline->setLooksOverrideEnabled(true);
  pipeline->setLooksOverride(request.looks->c_str());
  return pipeline->getProcessor(config, context);
}

} // namespace

OCIO::ConstProcessorRcPtr processor_for(const Request &request) {
  /* The library remembers files by their names alone, and would not see that one has changed. */
  OCIO::ClearAllCaches();
  const OCIO::ConstConfigRcPtr config = open_config(request.config);
  const OCIO::ContextRcPtr context = context_for(*config, request);
  if (request.file)
    return through_file(config, context, request);
  check_names(*config, *context, request);
  return (request.to ? between_spaces : to_display)(config, context, request);
}
