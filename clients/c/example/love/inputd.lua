-- The C library of inputd, for LÖVE 11. It needs inputd.h beside it. The manual is docs/engines.md.
local ffi = require("ffi")

-- LuaJIT has no preprocessor, and the header needs none but for its numbers.
local header = assert(love.filesystem.read("inputd.h")):gsub("\r", "")
for name, number in header:gmatch("#define (INPUTD_[%u_]+) (%d+)") do
  ffi.cdef(("enum { %s = %s };"):format(name, number))
end
ffi.cdef((header
  :gsub("\\\n", "")
  :gsub("#ifdef __cplusplus.-#endif", "")
  :gsub("\n#[^\n]*", "")
  :gsub("INPUTD_API ", "")))

local C = ffi.load(ffi.os == "Windows" and "libinputd" or "inputd")
local inputd = { C = C }

-- LÖVE's scancodes, where they are not inputd's names without the "key_".
local KEYS = {
  ["return"] = "enter", capslock = "caps_lock", pageup = "page_up", pagedown = "page_down",
  ["-"] = "minus", ["="] = "equals", ["["] = "left_bracket", ["]"] = "right_bracket",
  ["\\"] = "backslash", [";"] = "semicolon", ["'"] = "apostrophe", ["`"] = "grave",
  [","] = "comma", ["."] = "period", ["/"] = "slash",
  lctrl = "left_ctrl", lshift = "left_shift", lalt = "left_alt", lgui = "left_meta",
  rctrl = "right_ctrl", rshift = "right_shift", ralt = "right_alt", rgui = "right_meta",
  ["kp/"] = "numpad_divide", ["kp*"] = "numpad_multiply", ["kp-"] = "numpad_minus",
  ["kp+"] = "numpad_plus", ["kp."] = "numpad_period", kpenter = "numpad_enter",
}
local BUTTONS = { "mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward" }

local function key_name(scancode)
  return "key_" .. (KEYS[scancode] or scancode:gsub("^kp", "numpad_"))
end

local function tell_layout(client)
  for scancode in ("abcdefghijklmnopqrstuvwxyz-=[]\\;'`,./"):gmatch(".") do
    local key = love.keyboard.getKeyFromScancode(scancode)
    C.inputd_key_label(client, key_name(scancode), #key == 1 and key:upper() or nil)
  end
end

-- Gives the client and its player, or raises the library's sentence.
function inputd.connect(config, player)
  local data = assert(love.filesystem.read(config))
  local connected, failure = ffi.new("inputd_client *[1]"), ffi.new("char[1024]")
  local options = ffi.new("inputd_options", {
    size = ffi.sizeof("inputd_options"), player = player or 1, timeout_ms = 5000, sync = true,
    config = config, config_data = data, config_size = #data,
    error = failure, error_size = ffi.sizeof(failure),
  })
  if C.inputd_connect(connected, options) ~= C.INPUTD_OK then
    error("inputd: " .. ffi.string(failure), 0)
  end
  tell_layout(connected[0])
  return connected[0], C.inputd_get_player(connected[0], C.INPUTD_ANY_PLAYER)
end

-- One poll: `for line in inputd.poll(client) do ... end`, with no break.
function inputd.poll(client)
  return function()
    local line = C.inputd_poll(client)
    if line ~= nil then return line end -- NULL equals nil, but would not end the loop
  end
end

-- Passes on the window's keys, mouse and focus from now on. The game's own callbacks still run.
function inputd.pass_window(client)
  local function pass(event, to_inputd)
    local to_game = love.handlers[event]
    love.handlers[event] = function(...)
      to_inputd(...)
      return to_game(...)
    end
  end
  pass("keypressed", function(_, scancode, is_repeat)
    if not is_repeat then C.inputd_key(client, key_name(scancode), true) end
  end)
  pass("keyreleased", function(_, scancode)
    -- SDL lets go of every key before it tells of the focus, which would fire a charge.
    if not love.window.hasFocus() then C.inputd_focus_lost(client) end
    C.inputd_key(client, key_name(scancode), false)
  end)
  pass("mousepressed", function(_, _, button) C.inputd_key(client, BUTTONS[button], true) end)
  pass("mousereleased", function(_, _, button) C.inputd_key(client, BUTTONS[button], false) end)
  pass("mousemoved", function(_, _, dx, dy) C.inputd_move(client, "mouse", dx, dy) end)
  pass("wheelmoved", function(_, notches)
    for _ = 1, math.abs(notches) do
      C.inputd_key(client, notches > 0 and "wheel_up" or "wheel_down", true)
    end
  end)
  pass("focus", function(has_focus)
    if has_focus then tell_layout(client) else C.inputd_focus_lost(client) end
  end)
end

return inputd
