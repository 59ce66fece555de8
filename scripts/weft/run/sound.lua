-- Which sound a video gets, and from where in it.
local sound = {}

-- Frames by which a picture may be off its sound, as one of another rate is through rounding.
local SLACK = 1.5

---A clip's sound in a video that is being written. It plays at its own speed, whatever the picture does.
---@class weft.Sound
---@field input weft.Timing
---@field start number seconds after the clip's first frame
---@field index integer of the video's first frame
---@field has_slipped? boolean

---A file of sound starts with the run's first frame, and a clip's sound with the clip's frame that is shown.
---@param driver weft.Driver
---@param video weft.VideoOutput
---@param index integer of the video's first frame
---@return table fields of weft_video_desc
---@return weft.Sound?
function sound.choose(driver, video, index)
  local audio, input = video.desc.audio, video.by_frame.sound or driver.build.timeline.sound
  if type(audio) == "string" then
    return { audio = audio, audio_start = index / driver.controls.fps, needs_audio = true }
  elseif not (audio and input) then
    return {}
  end
  local start = driver.frames.playhead:seconds(input, index)
  local in_file = start + (input.footage.sound_start or 0)
  return { audio = input.reading.path, audio_start = math.abs(in_file) > 1e-9 and in_file or 0 },
    video.desc.holds_sound and { input = input, start = start, index = index } or nil
end

---Warns once if a frame has left its sound behind.
---@param driver weft.Driver
---@param self weft.Sound
---@param index integer
function sound.check(driver, self, index)
  local input = self.input
  local heard = self.start + (index - self.index) / driver.controls.fps
  local apart = driver.frames.playhead:seconds(input, index) - heard
  if not self.has_slipped and math.abs(apart) * input.footage.fps > SLACK then
    self.has_slipped = true
    local message = "%s is retimed and its sound is not, so they part at frame %d; "
      .. "add --no-audio or --audio FILE, or change only the rate, with --fps"
    driver:warn {
      code = "unsupported",
      file = input.origin.file,
      line = input.origin.line,
      message = message:format(input.reading.owner, driver.frames:number()),
    }
  end
end

---Warns of a file of sound that reaches no video.
---@param driver weft.Driver
function sound.check_unheard(driver)
  local build = driver.build
  local audio = build.settings.video and build.settings.video.audio
  for _, video in ipairs(build.outputs.videos) do
    audio = not video.desc.holds_sound and audio
  end
  if type(audio) == "string" then
    driver:warn {
      code = "unused",
      message = ('no output can hold the sound of "%s"; write a .mov or a .mkv'):format(audio),
    }
  end
end

return sound
