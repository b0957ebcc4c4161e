-- Sends the bodies in a file in turn, and prints the outcome as JSON.
local requests, sent = {}, 0

function init(args)
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("MCP_BEARER_TOKEN")
  wrk.headers["Accept"] = "application/json, text/event-stream"
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["MCP-Protocol-Version"] = "2025-06-18"
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, nil, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests":%d,"micros":%d,"bytes":%d,"errors":%d,"p99":%d}', summary.requests, summary.duration,
    summary.bytes, errors.connect + errors.read + errors.write + errors.status, latency:percentile(99)))
end
