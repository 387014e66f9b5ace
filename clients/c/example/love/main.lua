-- A square that walks, jumps and shoots. docs/engines.md says how to run it.
local ffi = require("ffi")
local inputd = require("inputd")
local C = inputd.C

local client, player
local x, y, angle = 400, 300, 0

function love.load()
  io.stdout:setvbuf("line")
  client, player = inputd.connect("inputd.toml")
  inputd.pass_window(client)
end

function love.update(seconds)
  for line in inputd.poll(client) do
    if line.type == C.INPUTD_LINE_TRIGGER and not line.synthetic then
      print(ffi.string(line.name) .. " by " .. ffi.string(line.control))
    elseif line.type == C.INPUTD_LINE_CANCEL or line.type == C.INPUTD_LINE_MISSED then
      print("no " .. ffi.string(line.name) .. ": " .. ffi.string(line.reason))
    elseif line.type == C.INPUTD_LINE_REBOUND and line.heard then
      print("jump is now " .. ffi.string(C.inputd_prompt(player, "jump")))
    elseif line.type == C.INPUTD_LINE_REFUSED or line.type == C.INPUTD_LINE_WARNING then
      print("inputd: " .. ffi.string(line.reason))
    end
  end
  local move = C.inputd_axis(player, "move")
  x, y = x + 300 * seconds * move.x, y + 300 * seconds * move.y
  angle = angle + C.inputd_delta(player, "look").x / 100
  if C.inputd_just_triggered(player, "change_jump") then
    C.inputd_listen_with(client, "jump", C.INPUTD_LISTEN_KEEP, nil, 0, C.INPUTD_NOW)
  end
end

local function prompt(name)
  return ffi.string(C.inputd_prompt(player, name))
end

function love.draw()
  local help = ("%s walks. %s jumps, and %s changes that. Hold %s to shoot.")
    :format(prompt("move"), prompt("jump"), prompt("change_jump"), prompt("shoot"))
  love.graphics.print(C.inputd_listening(player) ~= nil and "Press what is to jump" or help, 10, 10)
  love.graphics.translate(x, y - (C.inputd_is_active(player, "jump") and 40 or 0))
  love.graphics.rotate(angle)
  love.graphics.rectangle("fill", -20, -20, 40, 40)
  love.graphics.line(0, 0, 40 + 2 * tonumber(C.inputd_charge(player, "shoot")), 0)
end

function love.quit()
  C.inputd_close(client)
end
