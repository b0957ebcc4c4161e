// A mock model that follows a script, and keeps a log of what it was sent.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { listen } from "../clients/support.js";

/** All the text in a value. Agents wrap results in JSON, some twice, so escapes are taken out. */
export function readable(value) {
  if (typeof value === "string") return value.replace(/\\+n/g, "\n").replaceAll("\\", "");
  return Object.values(value ?? {}).map(readable).join("\n");
}

/**
 * `script` is a generator: it yields `{ tool, args }`, and is given that call's result as the agent passed it on.
 * The log has the agent's requests for a turn, without those for a title and the like.
 */
export async function startModel(t, api, script) {
  const model = { log: [], error: undefined };
  let waiting;

  function answer(request) {
    model.log.push(request);
    const step = waiting ?? script.next(readable(api.results(request).at(-1))).value;
    if (!step) return { text: "Done." };
    const lookUp = !waiting && api.lookUp?.(request, step.tool);
    waiting = lookUp ? step : undefined;
    return lookUp || step;
  }

  function events(path, request) {
    const id = model.log.length;
    try {
      if (api.isTurn(path, request)) return api.events(request, answer(request), id);
    } catch (error) {
      model.error ??= error;
    }
    return api.events(request, { text: "Done." }, id);
  }

  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== "POST") return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of events(request.url, JSON.parse(body))) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  model.url = await listen(t, server);
  return model;
}
