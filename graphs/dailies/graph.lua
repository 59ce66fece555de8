-- A shot for review: a layered render over a log plate with handles, through the shot's CDL and a display's
-- view, letterboxed, with burn-ins, timecode and sound, as ProRes for editorial and H.264 for everyone else.
--
--     weft run graphs/dailies --in 'cg=cg.####.exr' --in 'plate=plate.####.dpx' --audio dialogue.wav \
--       --set cdl=sh010.cdl --out master=sh010.mov --out review=sh010.mp4
--
-- The render is declared first, so the shot has its frames, and the plate is matched to them by number. For a
-- plate that is a clip, `--set handles=8` skips its head; its own sound is then used.
local fx = require "weft.fx"
local lfs = require "lfs"
local weft = require "weft"

---A script's paths start from its own folder, but one that is typed with --set should start from the shell's.
---@param typed string
---@param own string
---@return string
local function file_of(typed, own)
  if typed == "" then
    return own
  end
  return (typed:find "^/" or typed:find "^ocio://") and typed or lfs.currentdir() .. "/" .. typed
end

---The render, with its lighting passes turned up or down. All its layers come from one read of each file.
---@param g weft.Builder
---@param p table<string, any>
---@return weft.Image?
local function relit(g, p)
  local beauty = g:input("cg", { space = "raw", optional = true })
  if not beauty then
    return nil
  end
  local bind = { beauty = beauty, gains = { p.diffuse, p.specular } }
  for _, layer in ipairs { "diffuse", "specular" } do
    bind[layer] = g:input(layer, { file = beauty, layer = layer, space = "raw" })
  end
  return g:filter("relight", { shader = "relight.glsl", bind = bind, size = beauty.size, reach = 0 })
end

---@param g weft.Builder
---@param picture weft.Image
---@param shot string
---@param timecode string
---@return weft.Image
local function burnt_in(g, picture, shot, timecode)
  local function number(frame)
    return ("%04d"):format(frame.number)
  end
  return fx.text(g, picture, {
    lines = 1,
    texts = {
      { text = shot, anchor = "top-left" },
      { text = weft.timecode(timecode), anchor = "bottom-left" },
      { text = number, anchor = "bottom-right" },
    },
  })
end

return weft.graph {
  format = "rgba32f",
  params = {
    shot = "sh010 comp v003",
    handles = { default = 0, min = 0, max = 1000, integer = true },
    diffuse = { default = 1, min = 0, max = 4 },
    specular = { default = 1, min = 0, max = 4 },
    aspect = { default = 2.39, min = 1, max = 4 },
    cdl = "",
    config = "",
    plate_space = "ARRI LogC3 (EI800)",
    cg_space = "ACEScg",
    grading_space = "ACEScct",
    display = "Rec.1886 Rec.709 - Display",
    view = "ACES 1.0 - SDR Video",
  },
  build = function(g, p)
    local cg = relit(g, p)
    local plate = g:input("plate", { space = "raw", offset = p.handles, optional = true })
      or g:filter("chart", { shader = "chart.glsl", once = true })
    local timecode = (plate.metadata or {}).timecode or "01:00:00:00"

    local config = file_of(p.config, "config.ocio")
    local comp = fx.ocio(g, plate, { config = config, from = p.plate_space, to = p.cg_space })
    comp = cg and fx.composite(g, comp, cg) or comp
    local log = fx.ocio(g, comp, { config = config, from = p.cg_space, to = p.grading_space })
    local graded = fx.ocio(g, log, { file = file_of(p.cdl, "shot.cc") })
    local shown =
      fx.ocio(g, graded, { config = config, from = p.grading_space, display = p.display, view = p.view })

    local boxed = fx.pad(g, fx.crop(g, shown, { aspect = p.aspect }), { size = shown.size })
    local final = burnt_in(g, boxed, p.shot, timecode)

    -- The view has made Rec. 709's code values already, so the files are only tagged.
    local metadata = { timecode = timecode }
    g:output(
      "master",
      final,
      { tags = "rec709", metadata = metadata, codec = "prores", encoder = "profile=hq" }
    )
    g:output("review", final, { tags = "rec709", metadata = metadata, codec = "h264" })
  end,
}
