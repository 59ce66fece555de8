/* A file's pages, elements or layers, which Weft calls layers; and their channels. */
#include "media/imageio/imageio.h"

#include "base/attributes.h"

namespace {

enum { MOST_PAGES = 1024 };

/* One for each channel, which a damaged file may not have. */
std::vector<std::string> channel_names(const OIIO::ImageSpec &spec) {
  std::vector<std::string> names = spec.channelnames;
  names.resize(size_t(spec.nchannels));
  return names;
}

/* The file's own name for it, unless an earlier page has that; else its number, from 1. */
std::string page_name(const OIIO::ImageSpec &spec, const std::vector<std::string> &earlier) {
  std::string name =
      spec.get_string_attribute("oiio:subimagename", spec.get_string_attribute("tiff:PageName"));
  bool is_free = !name.empty() && std::find(earlier.begin(), earlier.end(), name) == earlier.end();
  return is_free ? name : std::to_string(earlier.size() + 1);
}

/* Stops at the one that is wanted, and returns whether there is such a one. */
bool walk_pages(OIIO::ImageInput &input, const char *wanted, std::vector<std::string> &names,
                weft_metadata *list) {
  for (int page = 0; page < MOST_PAGES && input.seek_subimage(page, 0); page++) {
    names.push_back(page_name(input.spec(), names));
    metadata_set_text(list, names.back().c_str(),
                      OIIO::Strutil::join(channel_names(input.spec()), " ").c_str());
    if (wanted && (names.back() == wanted || std::to_string(page + 1) == wanted))
      return true;
  }
  (void)input.geterror();
  return false;
}

void choose_colours(const OIIO::ImageSpec &spec, channel_choice &choice) {
  int colours = spec.nchannels - (spec.alpha_channel > 0 && spec.alpha_channel < 3 ? 1 : 0);
  for (int c = 0; c < 3; c++)
    choice.channels[c] = colours >= 3 && spec.alpha_channel != 1 ? c : 0;
  if (spec.alpha_channel > 0 && spec.alpha_channel < spec.nchannels)
    choice.channels[3] = spec.alpha_channel;
  else if (spec.nchannels == 2 && spec.channel_name(1) == "G")
    choice = {choice.page, {0, 1, channel_choice::ZERO, channel_choice::ONE}};
}

} // namespace

weft_status choose_page(decoding *job, OIIO::ImageInput &input, channel_choice &choice) {
  const char *wanted = job->layers.count ? job->layers.wanted->name : nullptr;
  std::vector<std::string> names;
  job->layers.is_honoured = true;
  if (job->layers.names && input.seek_subimage(1, 0))
    walk_pages(input, nullptr, names, job->layers.names);
  names.clear();
  if (wanted && !walk_pages(input, wanted, names, nullptr))
    return fail(job->error, WEFT_BAD_VALUE, weft_origin{}, "\"%s\" has no layer \"%s\"; it has %s", job->path,
                wanted, OIIO::Strutil::join(names, ", ").c_str());
  choice.page = wanted ? int(names.size()) - 1 : 0;
  (void)input.geterror();
  return input.seek_subimage(choice.page, 0) ? WEFT_OK : decoding_damaged(job, input.geterror().c_str());
}

weft_status choose_channels(const decoding *job, const OIIO::ImageSpec &spec, channel_choice &choice) {
  const char *const *wanted = job->layers.count ? job->layers.wanted->channels : nullptr;
  if (!wanted || !wanted[0]) {
    choose_colours(spec, choice);
    return WEFT_OK;
  }
  std::vector<std::string> names = channel_names(spec);
  choice = {choice.page, {0, channel_choice::ZERO, channel_choice::ZERO, channel_choice::ONE}, true};
  for (int c = 0; c < 4 && wanted[c]; c++) {
    auto found = std::find_if(names.begin(), names.end(), [&](const std::string &name) {
      return OIIO::Strutil::iequals(name, wanted[c]);
    });
    if (found == names.end())
      return fail(job->error, WEFT_BAD_VALUE, weft_origin{}, "\"%s\" has no channel \"%s\"; it has %s",
                  job->path, wanted[c], OIIO::Strutil::join(names, ", ").c_str());
    choice.channels[c] = int(found - names.begin());
  }
  if (!wanted[1])
    choice.channels[1] = choice.channels[2] = choice.channels[0];
  return WEFT_OK;
}
