#include "cycles.h"

#include "names.h"

namespace {

using Transform = OCIO::ConstTransformRcPtr;

/* It goes both ways through everything, as the library does in its search for context variables. */
class Walk {
public:
  Walk(const OCIO::Config &config, const OCIO::Context &context) : config_(config), context_(context) {
  }

  void transform(const Transform &any) {
    if (const auto group = OCIO::DynamicPtrCast<const OCIO::GroupTransform>(any)) {
      for (int i = 0; i < group->getNumTransforms(); i++)
        transform(group->getTransform(i));
    } else if (const auto conversion = OCIO::DynamicPtrCast<const OCIO::ColorSpaceTransform>(any)) {
      space(conversion->getSrc());
      space(conversion->getDst());
    } else if (const auto look = OCIO::DynamicPtrCast<const OCIO::LookTransform>(any)) {
      space(look->getSrc());
      space(look->getDst());
      looks(look->getLooks());
    } else if (const auto shown = OCIO::DynamicPtrCast<const OCIO::DisplayViewTransform>(any)) {
      space(shown->getSrc());
      view(shown->getDisplay(), shown->getView());
    }
  }

private:
  void definition(const char *noun, const char *name, const Transform &one_way, const Transform &other_way) {
    const std::string what = std::string(noun) + " \"" + name + '"';
    const auto [state, is_new] = is_finished_.emplace(what, false);
    if (!is_new && !state->second)
      throw Refusal{"bad-file", "the config defines the " + what + " by way of itself"};
    if (is_new) {
      transform(one_way);
      transform(other_way);
      state->second = true;
    }
  }

  void space(const char *given) {
    const std::string name = context_.resolveStringVar(given);
    if (const auto found = config_.getColorSpace(name.c_str()))
      definition("colour space", found->getName(), found->getTransform(OCIO::COLORSPACE_DIR_TO_REFERENCE),
                 found->getTransform(OCIO::COLORSPACE_DIR_FROM_REFERENCE));
    else if (const auto named = config_.getNamedTransform(name.c_str()))
      definition("named transform", named->getName(), named->getTransform(OCIO::TRANSFORM_DIR_FORWARD),
                 named->getTransform(OCIO::TRANSFORM_DIR_INVERSE));
  }

  void looks(const char *list) {
    for (const std::string &name : looks_in(list))
      if (const auto look = config_.getLook(name.c_str())) {
        space(look->getProcessSpace());
        definition("look", look->getName(), look->getTransform(), look->getInverseTransform());
      }
  }

  void view(const char *display, const char *name) {
    const std::string target = config_.getDisplayViewColorSpaceName(display, name);
    space(target == OCIO::OCIO_VIEW_USE_DISPLAY_NAME ? display : target.c_str());
    looks(config_.getDisplayViewLooks(display, name));
    if (const auto found = config_.getViewTransform(config_.getDisplayViewTransformName(display, name)))
      definition("view transform", found->getName(),
                 found->getTransform(OCIO::VIEWTRANSFORM_DIR_TO_REFERENCE),
                 found->getTransform(OCIO::VIEWTRANSFORM_DIR_FROM_REFERENCE));
  }

  const OCIO::Config &config_;
  const OCIO::Context &context_;
  std::map<std::string, bool> is_finished_;
};

} // namespace

void refuse_cycles(const OCIO::Config &config, const OCIO::Context &context, const Transform &transform) {
  Walk(config, context).transform(transform);
}
