// The Node peer: the official SDK on express, stateless, reading and hashing its files for each call.
// Usage: node node-peer.js CORPUS
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { z } from "zod";

const read = (name) => readFile(join(process.argv[2], name), "utf8");
const { entries, context } = JSON.parse(await read("fields.json"));
const core = Object.values(entries).filter((entry) => entry.core);

function result(known, content) {
  const fields = { ...known, revision: createHash("sha256").update(content).digest("hex") };
  const text = `${JSON.stringify(fields)}\n\n${content}`;
  return { content: [{ type: "text", text }], structuredContent: { ...fields, content } };
}

function newServer() {
  const server = new McpServer({ name: "node-peer", version: "0" });
  server.registerTool("design_read_entry", { inputSchema: { id: z.string() } }, async ({ id }) =>
    result(entries[id], await read(`documents/${id}.md`)),
  );
  server.registerTool("design_get_agent_context", { inputSchema: {} }, async () => {
    const parts = core.map(async ({ id, title }) => `# ${title}\n\n${await read(`documents/${id}.md`)}`);
    return result(context, (await Promise.all(parts)).join("\n\n---\n\n"));
  });
  return server;
}

const listener = express()
  .post("/mcp", express.json(), async (request, response) => {
    const [server, transport] = [newServer(), new StreamableHTTPServerTransport({ sessionIdGenerator: undefined })];
    response.on("close", () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  })
  .listen(0, "127.0.0.1", () => console.error(`listening on http://127.0.0.1:${listener.address().port}`));
