---@meta weft.core
-- The types of the C module weft.core, which bindings/ defines. It is private to the Lua library. A failure
-- of libweft returns nil and a problem, and only misuse raises. spec/lua_types_spec.lua holds this file to
-- the module.

---@class weft.core.Problem
---@field code string
---@field message string
---@field file? string
---@field line? integer
---@field severity? string for the library to set

---@class weft.core.Format
---@field channels integer
---@field bytes integer of a block
---@field block integer the pixels along the side of one: 1 unless it is compressed
---@field numeric "float"|"ufloat"|"unorm"|"srgb"|"uint"|"sint"|"depth"|"snorm"
---@field qualifier? string GLSL's, if it can be a storage image

---The words for libweft's enumerators.
---@class weft.core.Names
---@field code string[]
---@field format string[]
---@field channel string[]
---@field decoder string[]
---@field filter string[]
---@field wrap string[]
---@field compare string[]
---@field topology string[]
---@field factor string[]
---@field blend_op string[]
---@field cull string[]
---@field blend string[]
---@field priority string[]
---@field stencil string[]

---@class weft.core
---@field names weft.core.Names
---@field formats table<string, weft.core.Format>
---@field least_rate number of a described device, in gigabytes a second
---@field most_rate number
local core = {}

---A userdata that owns one object of libweft, which goes when it is closed or collected.
---@class weft.core.Object
local Object = {}

---Closing it again does nothing.
function Object:close() end

-- What Lua cannot do for itself.

---`fn` behind a C function, so that a tail call to it leaves its caller on the stack.
---@generic F: function
---@param fn F
---@return F
function core.anchor(fn) end

---`fn(...)`, in which a yield is an error.
---@param fn function
---@param ... any
---@return any ...
function core.call(fn, ...) end

---`fn(...)`, with `alarm` called before each instruction once the time is up. Calls do not nest.
---@param seconds number
---@param alarm function
---@param fn function
---@param ... any
---@return any ...
function core.limited(seconds, alarm, fn, ...) end

---@return number seconds monotonic
function core.clock() end

---Changes when the file is saved, replaced, made or removed.
---@param path string
---@return integer stamp
---@return boolean is_settled false if it is so new that another save may leave the stamp as it is
function core.stamp(path) end

---Fills a table from the records of a model's reader.
---@param file file*
---@param into table
---@param notice fun(kind: string, key: string, value: string) for each record that sets nothing
---@return boolean is_whole
function core.read_records(file, into, notice) end

---The place of the first Lua function from a level of the stack on, counted as for debug.getinfo, and of the
---first that is the user's, unless a command comes before it.
---@param owners table<string, string> by source
---@param level integer
---@return string? source
---@return integer line
---@return string? user_source
---@return integer user_line
function core.callers(owners, level) end

---A handle with the same fields.
---@generic T: table
---@param handle T
---@return T
function core.copy(handle) end

---By the name of a metatable: copied, held, or held and known by these fields.
---@alias weft.core.Classes table<string, "value"|"identity"|string[]>

---@class weft.core.Snapshot
local Snapshot = {}

---@return any first
---@return any second
---@return any third
function Snapshot:arguments() end

---@param classes weft.core.Classes
---@param outline weft.Outline
---@param ... any up to three arguments
---@return weft.core.Snapshot? nil if they hold what cannot be compared
function core.snapshot(classes, outline, ...) end

---Whether up to three arguments differ from a snapshot only where the outline lets them, and its revisers
---have taken the differences. If so the snapshot is now of these; if not, it is spoilt.
---@alias weft.core.Match fun(snapshot: weft.core.Snapshot, step: weft.Step, ...: any): boolean

---@param token table that the new handles must have
---@param successors table<function, function> gains the function that is in the place of each old one
---@param revision weft.Revision for the revisers
---@return weft.core.Match
function core.matcher(token, successors, revision) end

---@param text string
---@param seed? integer
---@return string digits 16, hexadecimal
function core.hash(text, seed) end

---@param stream file*
---@return boolean
function core.is_terminal(stream) end

---Sets the locale of the calling thread alone.
---@param locale? lightuserdata by default the C locale
---@return lightuserdata replaced
function core.use_locale(locale) end

---Makes the process end without its libraries' destructors.
function core.skip_destructors() end

-- Graphs.

---Compiles shaders in processes of its own.
---@class weft.core.Compiler: weft.core.Object
local Compiler = {}

---@return integer shaders compiled so far
function Compiler:count() end

---@return string priority that the system has granted
function Compiler:level() end

---Starts its first processes, and does not wait for them.
function Compiler:warm_up() end

---@param desc { texts: string[], stage: string } `#include "N"` stands for texts[N + 1]
---@return string?
---@return weft.core.Problem problem only on failure; its file is the number that the last #line gave
function Compiler:preprocess(desc) end

---@alias weft.core.Stage "compute"|"vertex"|"task"|"mesh"|"fragment"

---@class weft.core.Module
---@field stage weft.core.Stage
---@field glsl? string
---@field spirv? string instead
---@field files? { name: string, text: string, origin: weft.glsl.Place }[] instead, of HLSL or Slang
---@field language? "hlsl"|"slang" of those
---@field defines? string[] for those, each as NAME=VALUE
---@field entry? string the entry point in that
---@field formats? { name: string, format: string }[] of what is bound
---@field symbols? weft.glsl.Symbol[]
---@field filter? boolean

---A graph being declared. Ids count from 1 for each kind of thing, and 0 is a refusal.
---@class weft.core.Graph: weft.core.Object
local Graph = {}

---@return weft.core.Graph other for the same graph, to be closed by itself
function Graph:retain() end

---@class weft.core.Rebind
---@field pass integer
---@field draw integer from 1; 0 for the pass itself
---@field name string
---@field numbers number[]

---@param changes weft.core.Rebind[]
---@return true?, weft.core.Problem?
function Graph:rebind(changes) end

---@param desc weft.ResourceDesc
---@return integer id
function Graph:image(desc) end

---@param desc weft.ResourceDesc
---@return integer id
function Graph:buffer(desc) end

---@param program { modules: weft.core.Module[], declarations: weft.glsl.Declaration[] }
---@param place { origin: weft.Origin }
---@return integer id
function Graph:shader(program, place) end

---Lets finishing fuse its filters.
function Graph:fuse() end

---@param pass integer
---@return integer id of the pass that does its work, once the graph is finished; else 0
function Graph:fused_into(pass) end

---@return integer id
function Graph:variable() end

---@param variable integer
---@return boolean whether any pass takes its value, once the graph is finished
function Graph:reads_variable(variable) end

---@param desc { name: string, external: boolean, shared?: string, origin: weft.Origin }
---@return integer id
function Graph:event(desc) end

---@param record weft.PassRecord
---@return integer id
function Graph:compute(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:render(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:blit(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:upload(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:download(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:download_mips(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:encode(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:load(record) end

---@param record weft.PassRecord
---@return integer id
function Graph:tiles(record) end

---Notes a mistake that the library has reported itself, as a problem with no message.
function Graph:refuse() end

---Compiles and checks it. It then takes no more.
---@return weft.core.Problem[] problems none if it is valid
function Graph:finish() end

---@param level string
---@param seconds? number of CPU time, for one shader
---@return weft.core.Compiler?
---@return weft.core.Problem problem only on failure
function core.compiler(level, seconds) end

---@param compiler weft.core.Compiler
---@param place { origin: weft.Origin }
---@param settings? { trace?: weft.core.Trace }
---@return weft.core.Graph?
---@return weft.core.Problem problem only on failure
function core.graph(compiler, place, settings) end

-- Plans.

---@class weft.core.PlanDesc
---@field serial? boolean
---@field device_count? integer
---@field split? string
---@field tile? integer
---@field times? { name: string, gpu_ms: number }[]
---@field validate? boolean runs the checker

---A plan as libweft has it: indices count from 0, and the culled passes are among the others.
---@class weft.core.PlanData
---@field passes table[]
---@field batches table[]
---@field resources table[]
---@field memory table<string, integer>
---@field predicted { frame_ms: number, critical_ms: number }
---@field stateful boolean
---@field split? string

---@class weft.core.DeviceLoad
---@field device integer from 0
---@field part string
---@field ms number

---@class weft.core.PredictionData
---@field frame_ms number
---@field critical_ms number
---@field bottleneck? weft.core.DeviceLoad
---@field loads weft.core.DeviceLoad[]
---@field plans weft.core.PlanData[]

---Owns a plan while it is copied into tables.
---@class weft.core.Plan: weft.core.Object

---Owns a prediction while it is copied into tables.
---@class weft.core.Prediction: weft.core.Object

---@param graph weft.core.Graph
---@param desc weft.core.PlanDesc
---@param device? integer from 0
---@return weft.core.PlanData?
---@return weft.core.Problem problem only on failure
function core.plan(graph, desc, device) end

---@param graph weft.core.Graph
---@param desc weft.core.PlanDesc
---@return weft.core.Problem[]?
---@return weft.Features|weft.core.Problem outcome what the plan needs, or else why it failed
function core.warnings(graph, desc) end

---@param graph weft.core.Graph
---@param desc weft.core.PlanDesc
---@param rates? weft.DeviceRates[]
---@param frames_in_flight? integer
---@return weft.core.PredictionData?
---@return weft.core.Problem problem only on failure
function core.predict(graph, desc, rates, frames_in_flight) end

-- Devices and runs.

---An open device.
---@class weft.core.Device: weft.core.Object
local Device = {}

---@return boolean
function Device:lost() end

---@param role string such as "render_queue"
---@return string priority that the driver has granted
function Device:queue_level(role) end

---@class weft.core.RunDesc: weft.core.PlanDesc
---@field frames_in_flight? integer
---@field fps? number
---@field refresh? number
---@field lookahead? integer
---@field timeout? number
---@field shuffle? integer
---@field timing? boolean
---@field through_host? boolean
---@field decoder? string
---@field strict? boolean
---@field trace? weft.core.Trace

---The library adds the fields that are its own to count.
---@class weft.core.Stats: weft.Stats
---@field levels? table<string, string> the threads' priorities

---What a download holds: an image's pixels, or a buffer's bytes.
---@alias weft.core.Contents weft.core.Plane|string

---A graph on its devices. It calls no Lua: completions are returned.
---@class weft.core.Run: weft.core.Object
local Run = {}

---Makes it the graph of the next frames.
---@param graph weft.core.Graph
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:load(graph) end

---Makes ready what loading any of them would need.
---@param graphs weft.core.Graph[]
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:prepare(graphs) end

---Compiles in the background, and never waits.
---@param graph weft.core.Graph
---@return boolean ready
function Run:precompile(graph) end

---@param device? integer from 0
---@return weft.core.PlanData
function Run:plan(device) end

---@return boolean
function Run:stateful() end

---@return boolean
function Run:failed() end

---@param number integer from 1
---@return weft.core.Problem?
function Run:warning(number) end

---Whether the next frame has to wait for a completion.
---@return boolean
function Run:full() end

---@return integer frames
function Run:pending() end

---@return number time of the next frame
---@return number delta
function Run:clock() end

---@return string
function Run:screen_space() end

---@param rate weft.Rate
function Run:set_rate(rate) end

---@param index integer
function Run:seek(index) end

---@param variable integer
---@param numbers number[]
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:set(variable, numbers) end

---Fills the start of the next frame's staging memory.
---@param upload integer
---@param bytes string
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:write(upload, bytes) end

---@param download integer
---@param path string
---@param space? string
---@param desc? weft.core.PictureDesc
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:save(download, path, space, desc) end

---Has an upload from a file take this in place of the next frame's index.
---@param upload integer
---@param index integer
---@return true?
---@return weft.core.Problem?
function Run:pick(upload, index) end

---@param wants weft.Wants
---@param headroom? number
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:submit(wants, headroom) end

---Submits frames without their outputs, and drops their completions.
---@param count integer
---@param headroom? number
---@return integer? submitted fewer after Ctrl-C
---@return weft.core.Problem problem only on failure
function Run:spin(count, headroom) end

---Takes one completion.
---@param seconds? number
---@param sinks? weft.Sinks
---@return ("none"|"pass"|"event"|"frame"|"video")? kind
---@return any subject a pass's id, how a paced frame was shown, or the problem
---@return integer frame of a pass, as are the rest
---@return number gpu_ms
---@return weft.core.Contents? contents
function Run:next(seconds, sinks) end

---@param download integer
---@return weft.core.Contents?
---@return weft.core.Problem problem only on failure
function Run:output(download) end

---@param event string
---@param value integer
---@return true? ok
---@return weft.core.Problem problem only on failure
function Run:signal(event, value) end

---@param event string
---@return integer?
---@return weft.core.Problem problem only on failure
function Run:event_value(event) end

---@return weft.core.Stats
function Run:stats() end

---@return table<integer, weft.PassCode>? codes by the places of the passes in the stats
---@return weft.core.Problem problem only on failure
function Run:codes() end

---@param with_features? boolean
---@return weft.DeviceInfo[]?
---@return weft.core.Problem problem only on failure
function core.devices(with_features) end

---@param index? integer
---@param validate boolean
---@param presents boolean
---@param priorities table<string, string>
---@return weft.core.Device?
---@return weft.core.Problem problem only on failure
function core.device(index, validate, presents, priorities) end

---@param devices weft.core.Device[]
---@param desc weft.core.RunDesc
---@param priorities table<string, string>
---@param window? weft.window.Handles
---@return weft.core.Run?
---@return weft.core.Problem problem only on failure
function core.run(devices, desc, priorities, window) end

-- Pacing and heat.

---Decides when frames start and appear.
---@class weft.core.Pacer: weft.core.Object
local Pacer = {}

---@param rate weft.Rate
---@param at number
---@return number time
function Pacer:start(rate, at) end

---@param at number
---@param done number
---@param cost number
---@return weft.Presented shown without its frame and GPU time
function Pacer:show(at, done, cost) end

---Follows the sensors and the frames' cost, without flapping.
---@class weft.core.Governor: weft.core.Object
local Governor = {}

---@param now number
---@param sensed weft.ThermalState
---@return weft.ThermalState
function Governor:state(now, sensed) end

---@param now number
---@param scale number
---@param cost number
---@param budget number
---@return number
function Governor:scale(now, scale, cost, budget) end

---@class weft.core.Sensor
---@field name string
---@field state weft.ThermalState
---@field celsius? number
---@field serious_at? number
---@field critical_at? number

---The machine's thermal sensors.
---@class weft.core.Sensors: weft.core.Object
local Sensors = {}

---@return weft.ThermalState worst
---@return weft.core.Sensor[]
function Sensors:read() end

---@param refresh number
---@return weft.core.Pacer?
---@return weft.core.Problem problem only on failure
function core.pacer(refresh) end

---@param bounds weft.ScaleBounds|{}
---@return weft.core.Governor?
---@return weft.core.Problem problem only on failure
function core.governor(bounds) end

---@param sysfs? string
---@return weft.core.Sensors?
---@return weft.core.Problem problem only on failure
function core.sensors(sysfs) end

-- Traces.

---A ring of marks.
---@class weft.core.Trace: weft.core.Object
local Trace = {}

---Notes a span of this thread's that ends now.
---@param category string
---@param name string
---@param start number
function Trace:span(category, name, start) end

---@param name string
---@param value number
function Trace:count(name, value) end

---@return integer first
---@return integer last
function Trace:range() end

---@param number integer
---@param tracks table those seen so far
---@param into table
---@return weft.Mark? into nil if that mark is gone
function Trace:read(number, tracks, into) end

---@param capacity? integer
---@return weft.core.Trace?
---@return weft.core.Problem problem only on failure
function core.trace(capacity) end

-- Pictures and videos.

---Pixels on the host.
---@class weft.core.Plane
local Plane = {}

---@return integer width
---@return integer height
---@return integer layers
---@return string format
function Plane:shape() end

---@param x any
---@param y any
---@param layer any
---@return number? r nil where there is no such pixel
---@return number g
---@return number b
---@return number a
function Plane:get(x, y, layer) end

---@return string
function Plane:bytes() end

---@param painter function gives r, g, b and a for x and y
function Plane:fill(painter) end

---@param from_space string
---@param format string
---@param to_space string
---@return weft.core.Plane
function Plane:convert(from_space, format, to_space) end

---Multiplies the colours of the first layer, in place.
---@param matrix number[] 3 by 3
function Plane:transform(matrix) end

---The first layer as rgba32f, with a function of each of its red, green and blue.
---@param curve fun(value: number, channel: integer): number
---@return weft.core.Plane
function Plane:map(curve) end

---Turns the first layer of rgba32f into linear light, in place.
---@param profile string
---@return true? ok
---@return weft.core.Problem problem only on failure
function Plane:apply_profile(profile) end

---Multiplies the first layer's colours by a power of any alpha but 0, in place.
---@param power number
function Plane:scale_by_alpha(power) end

---A compressed plane takes the blocks of a DDS's or a KTX2's first mip.
---@param path string
---@param layer? weft.core.PictureLayer
---@return true? ok
---@return weft.core.Problem problem only on failure
function Plane:read(path, layer) end

---@param path string
---@param desc? weft.core.PictureDesc
---@return true? ok
---@return weft.core.Problem problem only on failure
function Plane:write(path, desc) end

---@return integer? x
---@return integer y
---@return integer layer
function Plane:find_nonfinite() end

---@param expected weft.core.Plane
---@param tolerance number
---@param map weft.core.Plane gets the outliers in red
---@return integer outliers
---@return number worst
---@return integer x
---@return integer y
function Plane:compare(expected, tolerance, map) end

---@class weft.core.PictureInfo
---@field width integer
---@field height integer
---@field format string
---@field has_alpha boolean
---@field sequence boolean
---@field first integer of a sequence's numbers
---@field last integer
---@field primaries? number[]
---@field metadata weft.Metadata
---@field layers string[] their names, the beauty's first

---@alias weft.core.PictureBox { x: integer, y: integer, width: integer, height: integer }

---@class weft.core.PictureLayer
---@field layer? string
---@field channels? string[]
---@field window? string|weft.core.PictureBox "display" or "data"

---@class weft.core.PictureSource: weft.core.PictureLayer
---@field path string

---As weft_written_layer.
---@class weft.core.WrittenLayer
---@field name? string
---@field channels string[]
---@field bits? integer
---@field integers? boolean
---@field original? weft.core.PictureSource
---@field is_resampled? boolean

---As weft_picture_desc.
---@class weft.core.PictureDesc
---@field compression? string
---@field quality? integer
---@field bits? integer
---@field no_alpha? boolean
---@field metadata? weft.core.Attribute[]
---@field layers? weft.core.WrittenLayer[]
---@field source? weft.core.PictureSource

---As weft_video_info, with each component's offset, stride, step and shift as its list.
---@class weft.core.VideoInfo
---@field [integer] number[]
---@field width integer
---@field height integer
---@field orientation number[]
---@field frames integer
---@field fps number
---@field bytes integer
---@field depth integer
---@field chroma_shift number[]
---@field chroma_site number[]
---@field luma number[]
---@field tags number[] the primaries, the transfer and the matrix
---@field is_lossless boolean
---@field full_range boolean
---@field has_audio boolean
---@field transfer string
---@field gamma number
---@field primaries number[]

---@class weft.core.VideoFacts: weft.core.VideoInfo
---@field metadata weft.Metadata
---@field odd_curve? string
---@field has_fields boolean
---@field lead_in number

---A video being written. A run's `next` adds its frames.
---@class weft.core.Video: weft.core.Object
local Video = {}

---@return true? ok
---@return weft.core.Problem problem only on failure
function Video:finish() end

---Says that no more frames come, and does not wait.
function Video:flush() end

---@return weft.core.Problem[] problems what a finished video could not honour
function Video:warnings() end

---@param shape { width: integer, height: integer, format: string, depth?: integer } with `depth` layers
---@return weft.core.Plane undefined until it is filled or read into
function core.plane(shape) end

---@param path string
---@param layer? weft.core.PictureLayer
---@return weft.core.PictureInfo?
---@return weft.core.Problem problem only on failure
function core.probe(path, layer) end

---What a DDS or a KTX2 file holds, beyond its first picture.
---@class weft.core.Container
---@field format string
---@field mips integer
---@field layers integer
---@field cube boolean
---@field slices? integer

---@param path string of one file
---@return weft.core.Container?
---@return weft.Diagnostic?
function core.probe_container(path) end

---@param path string
---@return true?
---@return weft.core.Problem problem only on failure
function core.check_writer(path) end

---Owns what a probe has found, until that is a table.
---@class weft.core.Metadata: weft.core.Object

---@class weft.core.Preload
---@field close fun(self: weft.core.Preload)

---@param path string
---@return weft.core.Preload
function core.preload(path) end

---@param from string|number[] a space, or primaries
---@param to string|number[]
---@return number[]? matrix
function core.gamut(from, to) end

---The file appears whole or not at all.
---@param path string
---@param bytes string
---@return true? ok
---@return weft.core.Problem problem only on failure
function core.write(path, bytes) end

---@param pattern string
---@param number integer
---@return string? path nil if the pattern takes no number
function core.sequence_path(pattern, number) end

---@class weft.core.VideoInput: weft.core.Object
local VideoInput = {}

---Of a pipe, once a frame has come.
---@return weft.core.VideoFacts
function VideoInput:facts() end

---@param number integer
---@param seconds number
---@return integer? frames so far
---@return boolean|weft.core.Problem has_ended or the problem
function VideoInput:await(number, seconds) end

---@param path string
---@return weft.core.VideoInput?
---@return weft.core.Problem problem only on failure
function core.open_video(path) end

---@param path string
---@return boolean
function core.is_piped(path) end

---@param desc table as weft_video_desc
---@return weft.core.VideoInfo?
---@return weft.core.Problem problem only on failure
function core.describe_video(desc) end

---@param desc table as weft_video_desc
---@return weft.core.Video?
---@return weft.core.Problem problem only on failure
function core.video_writer(desc) end

---@param path string
---@return "file"|"standard output"|"pipe"
function core.video_target(path) end

---Keeps standard output for a video. Whatever else is written there goes to standard error.
function core.reserve_output() end

-- Packs and loading.

---An open pack.
---@class weft.core.Pack: weft.core.Object
local Pack = {}

---@return { name: string, bytes: integer, stored_bytes: integer }[]
function Pack:entries() end

---@param entry string
---@param path? string with none, it is only read
---@return true? ok
---@return weft.core.Problem problem only on failure
function Pack:extract(entry, path) end

---A pack being written.
---@class weft.core.PackWriter: weft.core.Object
local PackWriter = {}

---@param name string
---@param bytes string
---@param more? any whether the entry goes on
---@return true? ok
---@return weft.core.Problem problem only on failure
function PackWriter:add(name, bytes, more) end

---@return true? ok
---@return weft.core.Problem problem only on failure
function PackWriter:finish() end

---A streamed texture being written.
---@class weft.core.TextureWriter: weft.core.Object
local TextureWriter = {}

---@param block weft.core.Plane
---@param format string that its bytes are taken to have
---@return true? ok
---@return weft.core.Problem problem only on failure
function TextureWriter:add(block, format) end

---As weft_texture_info, which calls a page a tile.
---@class weft.core.TextureInfo
---@field width integer
---@field height integer
---@field format string
---@field mips integer
---@field own_mips? integer how many are from its file, if any; all are then rounded down
---@field tiles integer
---@field tile_bytes integer
---@field tile_width integer
---@field tile_height integer

---A file, or an entry of a pack.
---@class weft.core.Source: weft.core.Object

---The threads that read for the queues of no run.
---@class weft.core.Loader: weft.core.Object

---What a queue has been given.
---@class weft.core.Request: weft.core.Object
local Request = {}

---@param seconds number
---@return "pending"|"complete"|"cancelled"|"failed" status
---@return weft.core.Problem? problem
function Request:wait(seconds) end

function Request:cancel() end

---A load queue.
---@class weft.core.Queue: weft.core.Object
local Queue = {}

---@param ranges table[] each with no pass gains `memory`
---@param events table
---@return weft.core.Request?
---@return weft.core.Problem problem only on failure
function Queue:submit(ranges, events) end

---@param path string
---@return weft.core.Pack?
---@return weft.core.Problem problem only on failure
function core.pack(path) end

---@param path string
---@param desc { codec?: string, chunk?: integer }
---@return weft.core.PackWriter?
---@return weft.core.Problem problem only on failure
function core.pack_writer(path, desc) end

---@param path string
---@param desc table as weft_texture_desc
---@return weft.core.TextureWriter?
---@return weft.core.Problem problem only on failure
function core.texture_writer(path, desc) end

---@param path string
---@param desc table as weft_texture_desc
---@param files string[] each a DDS or a KTX2
---@return true?
---@return weft.Diagnostic?
function core.pack_texture(path, desc, files) end

---@param path string
---@return weft.core.TextureInfo?
---@return weft.core.Problem problem only on failure
function core.probe_texture(path) end

---@param from string|weft.core.Pack
---@param entry? string
---@return weft.core.Source?
---@return any bytes its length, or the problem
function core.source(from, entry) end

---@return weft.core.Loader?
---@return weft.core.Problem problem only on failure
function core.loader() end

---@param loader weft.core.Loader|weft.core.Run
---@param options weft.QueueOptions
---@return weft.core.Queue?
---@return weft.core.Problem problem only on failure
function core.queue(loader, options) end

---@param memory userdata
---@return string copy
function core.memory_bytes(memory) end

return core
