-- Headless Chromium, driven through WebDriver on the loopback address.
local json = require "dkjson"
local kit = require "spec.kit"

local Browser = {}
Browser.__index = Browser

Browser.present = kit.shell "command -v chromedriver && command -v curl" == 0

local FLAGS = {
  "--headless",
  "--no-sandbox", -- it opens only Weft's own page, and has none as root or in a container
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-dev-shm-usage",
  "--window-size=1500,1000",
}

function Browser:ask(method, path, body)
  local file = self.folder:write("request.json", json.encode(body or {}):gsub("^%[%]$", "{}"))
  local command = "curl -s --noproxy '*' -m 120 -X %s --data-binary @%s http://127.0.0.1:%d/session%s"
  local _, reply = kit.shell(command:format(method, kit.quote(file), self.port, (self.session or "") .. path))
  local value = assert(json.decode(reply), "ChromeDriver does not answer").value
  assert(type(value) ~= "table" or not value.error, reply)
  return value
end

function Browser.open()
  local self = setmetatable({ folder = kit.folder() }, Browser)
  self.folder:shell "{ timeout 600 chromedriver --port=0 >log 2>&1 & echo $! >pid; }"
  for _ = 1, 600 do
    self.port = self.port
      or os.execute "sleep 0.05"
        and select(2, self.folder:shell "cat log"):match "successfully on port (%d+)"
  end
  local wanted = {
    ["goog:chromeOptions"] = { args = FLAGS },
    ["goog:loggingPrefs"] = { browser = "ALL", performance = "ALL" },
  }
  self.session = "/" .. self:ask("POST", "", { capabilities = { alwaysMatch = wanted } }).sessionId
  return self
end

function Browser:__close()
  pcall(self.ask, self, "DELETE", "")
  self.folder:shell "kill $(cat pid)"
  self.folder:__close()
end

function Browser:visit(path)
  self:requests()
  self:ask("POST", "/url", {
    url = "file://" .. path:gsub("[^%w/.]", function(byte)
      return ("%%%02x"):format(byte:byte())
    end),
  })
end

function Browser:evaluate(expression)
  return self:ask(
    "POST",
    "/execute/sync",
    { script = "return " .. expression, args = setmetatable({}, { __jsontype = "array" }) }
  )
end

function Browser:element(selector)
  return self:ask("POST", "/element", { using = "css selector", value = selector })
end

function Browser:act(selector, action, body)
  self:ask("POST", ("/element/%s/%s"):format(select(2, next(self:element(selector))), action), body)
end

function Browser:count(selector)
  return self:evaluate(("document.querySelectorAll(%q).length"):format(selector))
end

function Browser:text(selector)
  return self:evaluate(("document.querySelector(%q).textContent"):format(selector))
end

function Browser:console()
  return self:ask("POST", "/se/log", { type = "browser" })
end

-- What has been asked for since the last call, but for what the page itself holds.
function Browser:requests()
  local urls = {}
  for _, entry in ipairs(self:ask("POST", "/se/log", { type = "performance" })) do
    local message = json.decode(entry.message).message
    local url = message.method == "Network.requestWillBeSent" and message.params.request.url
    urls[#urls + 1] = url and not url:find "^data:" and url or nil
  end
  return urls
end

function Browser:screenshot(path)
  local encoded = self.folder:write("shot", self:ask("GET", "/screenshot"))
  kit.shell(("base64 -d %s >%s"):format(kit.quote(encoded), kit.quote(path)))
end

return Browser
