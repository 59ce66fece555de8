#include "request.h"

#include "cycles.h"
#include "files.h"
#include "names.h"

#include <cmath>

namespace {

using Config = OCIO::ConstConfigRcPtr;
using Context = OCIO::ContextRcPtr;

Config open_config(const std::optional<std::string> &name) {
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

Context context_for(const Config &config, const Request &request) {
  Context context = config->getCurrentContext()->createEditableCopy();
  if (!request.config) {
    context->setEnvironmentMode(OCIO::ENV_ENVIRONMENT_LOAD_ALL);
    context->loadEnvironment();
  }
  for (const auto &[name, value] : request.context)
    context->setStringVar(name.c_str(), value.c_str());
  return context;
}

OCIO::TransformDirection direction_of(const Request &request) {
  return request.is_inverse ? OCIO::TRANSFORM_DIR_INVERSE : OCIO::TRANSFORM_DIR_FORWARD;
}

Answer with_luts(const OCIO::ConstProcessorRcPtr &processor) {
  Answer found = {processor, {}};
  const OCIO::ConstProcessorMetadataRcPtr metadata = processor->getProcessorMetadata();
  for (int i = 0; i < metadata->getNumFiles(); i++)
    found.luts.emplace_back(metadata->getFile(i));
  return found;
}

Answer through_file(const Config &config, const Context &context, const Request &request) {
  const std::string id = context->resolveStringVar(request.id.value_or("").c_str());
  const std::string path = find_lut(*context, request);
  const UnmarkedFile file(path);
  const auto transform = OCIO::FileTransform::Create();
  transform->setSrc(file.path().c_str());
  transform->setCCCId(correction_in(path, id).c_str());
  transform->setInterpolation(request.is_trilinear ? OCIO::INTERP_LINEAR : OCIO::INTERP_BEST);
  Answer found = with_luts(config->getProcessor(context, transform, direction_of(request)));
  found.luts.push_back(path);
  return found;
}

OCIO::ConstTransformRcPtr conversion(const std::string &from, const std::string &to,
                                     const std::string &looks) {
  if (looks.empty()) {
    const auto transform = OCIO::ColorSpaceTransform::Create();
    transform->setSrc(from.c_str());
    transform->setDst(to.c_str());
    return transform;
  }
  const auto transform = OCIO::LookTransform::Create();
  transform->setSrc(from.c_str());
  transform->setDst(to.c_str());
  transform->setLooks(looks.c_str());
  return transform;
}

/* Few configs say which of their spaces are linear. In one that is, four times a grey is four times the
 * light. False if the config cannot tell. */
bool has_curve(const Config &config, const Context &context, const std::string &space) {
  if (!config->hasRole(OCIO::ROLE_SCENE_LINEAR) || !config->getColorSpace(space.c_str()))
    return false;
  try {
    const OCIO::ConstTransformRcPtr transform = conversion(space, OCIO::ROLE_SCENE_LINEAR, "");
    refuse_cycles(*config, *context, transform);
    const auto to_light = config->getProcessor(context, transform, OCIO::TRANSFORM_DIR_FORWARD)
                              ->getOptimizedCPUProcessor(OCIO::OPTIMIZATION_NONE);
    float dark[] = {0.15f, 0.15f, 0.15f}, light[] = {0.6f, 0.6f, 0.6f};
    to_light->applyRGB(dark);
    to_light->applyRGB(light);
    return std::fabs(light[1] - 4 * dark[1]) > 0.05f * std::fabs(light[1]);
  } catch (const OCIO::Exception &) {
    return false;
  } catch (const Refusal &) {
    return false;
  }
}

Answer with_ends(Answer found, const Request &request, bool from_codes, bool to_codes) {
  found.takes_codes = request.is_inverse ? to_codes : from_codes;
  found.gives_codes = request.is_inverse ? from_codes : to_codes;
  return found;
}

Answer between_spaces(const Config &config, const Context &context, const Request &request) {
  const std::string from = context->resolveStringVar(request.from.value_or("").c_str());
  const std::string to = context->resolveStringVar(request.to.value_or("").c_str());
  const std::string looks = request.looks.value_or("");
  check_space(*config, from);
  check_space(*config, to);
  check_looks(*config, looks);
  const OCIO::ConstTransformRcPtr transform = conversion(from, to, looks);
  refuse_cycles(*config, *context, transform);
  const Answer found = with_luts(config->getProcessor(context, transform, direction_of(request)));
  return with_ends(found, request, has_curve(config, context, from), has_curve(config, context, to));
}

/* A config's viewing rules may give each colour space a default view of its own. */
std::string default_view(const Config &config, const std::string &display, const std::string &from) {
  if (config->getColorSpace(from.c_str()) && config->getNumViews(display.c_str(), from.c_str()) > 0)
    return config->getView(display.c_str(), from.c_str(), 0);
  return config->getDefaultView(display.c_str());
}

OCIO::ConstProcessorRcPtr with_other_looks(const Config &config, const Context &context,
                                           const OCIO::ConstDisplayViewTransformRcPtr &transform,
                                           const std::string &looks) {
  check_looks(*config, looks);
  refuse_cycles(*config, *context, conversion(transform->getSrc(), transform->getSrc(), looks));
  const auto pipeline = OCIO::LegacyViewingPipeline::Create();
  pipeline->setDisplayViewTransform(transform);
  pipeline->setLooksOverrideEnabled(true);
  pipeline->setLooksOverride(looks.c_str());
  return pipeline->getProcessor(config, context);
}

Answer to_display(const Config &config, const Context &context, const Request &request) {
  const std::string from = context->resolveStringVar(request.from.value_or("").c_str());
  check_space(*config, from);
  const std::string display = request.display.value_or(config->getDefaultDisplay());
  const std::string view = request.view.value_or(default_view(config, display, from));
  check_view(*config, display, view);
  const auto transform = OCIO::DisplayViewTransform::Create();
  transform->setSrc(from.c_str());
  transform->setDisplay(display.c_str());
  transform->setView(view.c_str());
  transform->setDirection(direction_of(request));
  refuse_cycles(*config, *context, transform);
  const Answer found =
      with_luts(request.looks ? with_other_looks(config, context, transform, *request.looks)
                              : config->getProcessor(context, transform, OCIO::TRANSFORM_DIR_FORWARD));
  const bool from_codes = has_curve(config, context, from);
  return with_ends(found, request, from_codes, from_codes || !found.processor->isNoOp());
}

} // namespace

Answer answer(const Request &request) {
  /* The library remembers files by their names alone, and would not see that one has changed. */
  OCIO::ClearAllCaches();
  const Config config = open_config(request.config);
  const Context context = context_for(config, request);
  if (request.file)
    return through_file(config, context, request);
  return request.to ? between_spaces(config, context, request) : to_display(config, context, request);
}
