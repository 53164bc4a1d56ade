-- wrk's argument after "--" is a file of whole requests, each ended by a zero byte.
local queue, first, last = {}, 1, 0

local function push(text)
  last = last + 1
  queue[last] = text
end

local function pop()
  local text = queue[first]
  queue[first], first = nil, first + 1
  return text
end

-- A fair roll can be sent again only once it is answered, and then with its seat's next commitment.
local function follow_commitments()
  local unanswered = {}
  request = function()
    local text = pop()
    unanswered[text:match('"commitment": "(%x+)"')] = text
    return text
  end
  response = function(_, _, body)
    local used, next = body:match('"fair":{"commitment":"(%x+)","next":"(%x+)"')
    if used then
      push((unanswered[used]:gsub(used, next)))
      unanswered[used] = nil
    end
  end
end

function request()
  local text = pop()
  push(text)
  return text
end

function init(arguments)
  for text in io.open(arguments[1]):read("*a"):gmatch("%Z+") do push(text) end
  if queue[1]:find('"commitment"') then follow_commitments() end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"rate": %f, "p99": %f, "errors": %d}',
    summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
