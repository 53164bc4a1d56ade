-- Applies a list of writes. KEYS[1] remembers the sender's last commit, so that one sent again
-- after a lost reply gets the same answer, and one that arrives late does nothing.
local number, prefix, writes = tonumber(ARGV[1]), ARGV[2], cmsgpack.unpack(ARGV[3])
local last_number, outcomes = string.match(redis.call("GET", KEYS[1]) or "0:", "(%d+):(%d*)")
last_number = tonumber(last_number)
if number < last_number then
  return redis.error_reply("ERR a later commit has been applied")
end

local function holds(write)
  for _, change in ipairs(write) do
    for name, value in pairs(change[3]) do
      if (redis.call("HGET", prefix .. change[1], name) or "") ~= value then
        return false
      end
    end
  end
  return true
end

local function apply(change)
  local group, put, keep_for, delete = prefix .. change[1], change[2], change[4], change[5]
  for name, value in pairs(put) do
    if value == "" then
      redis.call("HDEL", group, name)
    else
      redis.call("HSET", group, name, value)
    end
  end
  if keep_for > 0 and not delete then
    redis.call("EXPIRE", group, keep_for)
  elseif delete or redis.call("TTL", group) == -1 then
    redis.call("UNLINK", group)
  end
end

if number > last_number then
  -- A full Redis refuses only a script's first write, so no write is left half done.
  local applied = {}
  for index, write in ipairs(writes) do
    applied[index] = holds(write) and 1 or 0
    if applied[index] == 1 then
      for _, change in ipairs(write) do
        apply(change)
      end
    end
  end
  outcomes = table.concat(applied)
end
-- Set on a repeat too: WAIT covers only what this connection wrote.
redis.call("SET", KEYS[1], ARGV[1] .. ":" .. outcomes, "EX", 3600)
return outcomes
