// The probe against a server that is not ours.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

import { BINARY, HEADERS, environment, listen, run, scratch } from "./support.js";

/** Probes a small server on the official SDK, with sessions. Returns the names of the failed assertions. */
async function probe(t, admits) {
  const called = [];
  const server = new McpServer({ name: "small", version: "3.1.4" });
  const answer = (name) => () => (called.push(name), { content: [{ type: "text", text: "done" }] });
  const inputSchema = { limit: z.number().int().max(20).optional() };
  server.registerTool("erase", { inputSchema }, answer("erase"));
  server.registerTool("notes", { inputSchema, annotations: { readOnlyHint: true } }, answer("notes"));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  const url = await listen(t, createServer((request, response) =>
    admits(request.headers.authorization) ? transport.handleRequest(request, response) : response.writeHead(401).end(),
  ));

  const dir = scratch(t);
  const contract = JSON.parse((await run(BINARY, ["probe", "--template"])).stdout);
  Object.assign(contract.target, { protocolVersion: "2025-11-25", endpointOrCommand: url });
  writeFileSync(join(dir, "contract.json"), JSON.stringify({ ...contract, call: { name: "notes" } }));
  const { code, stdout } = await run(BINARY, ["probe", "contract.json"], { cwd: dir, env: environment(dir) });
  const { proof } = JSON.parse(stdout);
  assert.equal(proof.serverVersion, "3.1.4");
  assert.deepEqual(proof.tools.map(({ access }) => access), ["write", "read"]);
  assert.ok(called.includes("notes") && !called.includes("erase"));
  return { code, failed: proof.assertions.filter(({ result }) => result === "failed").map(({ name }) => name) };
}

test("the probe passes against a server on the official SDK", async (t) => {
  assert.deepEqual(await probe(t, (header) => header === HEADERS.Authorization), { code: 0, failed: [] });
});

test("the probe fails against a server that accepts a wrong token", async (t) => {
  assert.deepEqual(await probe(t, Boolean), { code: 1, failed: ["wrong token"] });
});
