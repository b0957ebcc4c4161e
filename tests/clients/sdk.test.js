// The official clients, in both eras and over both transports.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import * as v2 from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { BINARY, ERAS, HEADERS, run, startServer, tool, tools } from "./support.js";

const INFO = { name: "test", version: "1" };
const overHttp = (Transport, server) => new Transport(new URL(`${server.url}/mcp`), { requestInit: { headers: HEADERS } });

/** Frontmatter as people write it, which one client or the other would refuse as it stands. */
const SKILLS = Object.entries({
  number: "description: d\nmetadata: {version: 1.0}\n---",
  nested: "description: d\nmetadata:\n  tags: [a, b]\n  beta: true\n  none:\n---",
  wrapped: "description: A long line\n  that goes on\n---",
  folded: "description: >\n  Folded\n  text\n\n  twice\n---",
  anchor: "description: &text d\nlicense: *text\n---",
  spaced: "description: d\n--- ",
  colon: "description: Texte prüfen. Auslöser: Ton, Anrede\n---",
  hints: "description: d\nargument-hint: [page] [section]\n---",
  tab: "description:\td\n---",
  crlf: "description: d\r\nlicense: MIT\r\n---",
  scalars: "description: 2026\nsince: 2026-01-01\nflag: yes\nhex: 0x1F\nbig: 1e3\n---",
  tools: "description: d\nallowed-tools:\n  - Read\n  - Grep\ncompatibility: 3\nlicense: 2.0\n---",
  escapes: 'description: "Say \\"so\\" \\u2028 # 😀" # a note\n---',
});
const SKILL_URIS = [...SKILLS.map(([id]) => id), "local-solutions-website"].map((id) => `skill://${id}/SKILL.md`).sort();

async function startWithSkills(t) {
  const server = await startServer(t);
  const call = tools(await connect(t, new Client(INFO), overHttp(StreamableHTTPClientTransport, server)));
  for (const [id, rest] of SKILLS) {
    await call("create_skill", { id, title: id, description: "d", content: `---\nname: ${id}\n${rest}\nTu es.\n` });
  }
  return server;
}

async function connect(t, client, transport) {
  await client.connect(transport);
  t.after(() => client.close());
  // From here on the client checks each result against its tool's output schema.
  await client.listTools();
  return client;
}

/** Every tool, as an agent's day goes. */
async function workADay(client) {
  const call = tools(client);
  assert.match((await call("get_agent_context")).content, /^# Design-Tokens/);
  const { id } = (await call("search", { query: "Hero Ticker" })).results[0];
  assert.equal(id, "design-architecture");
  const old = await call("read_entry", { id });
  const update = (content, expectedRevision) => call("update_entry", { id, content, expectedRevision });
  const { revision } = await update("Größer \u2028 😀\n", old.revision);
  await assert.rejects(update("late", old.revision), { message: new RegExp(`^Revisionskonflikt. Aktuelle Revision: ${revision}`) });
  const [earlier] = (await call("entry_history", { id })).history;
  await update((await call("read_entry", { id, revision: earlier.revision })).content, revision);

  const edited = await call("edit_entry", { id, expectedRevision: old.revision, append: "Mehr\n" });
  assert.match((await call("diff_entry", { id, fromRevision: old.revision })).diff, /^\+Mehr$/m);
  await call("restore_entry", { id, revision: old.revision, expectedRevision: edited.revision });
  await call("update_metadata", { id, expectedMetadataRevision: old.metadataRevision, project: "alpha" });
  assert.match((await call("read_entry", { id, outline: true })).excerpt, /## Hero/);
  await call("create_document", { id: "notiz", title: "Notiz", description: "d", content: "" });
  await call("create_skill", { id: "neu", title: "Neu", description: "d", content: "Tu es." });
  await call("write_skill_file", { id: "neu", file: "a.md", content: "a" });
  assert.deepEqual((await call("read_entry", { id: "neu" })).files, ["SKILL.md", "a.md"]);
  await assertDayIsKept(client);
}

async function assertDayIsKept(client) {
  const call = tools(client);
  assert.equal((await client.readResource({ uri: "ls-design://entries/neu" })).contents[0].text, "Tu es.");
  assert.equal((await call("list_entries")).entries.length, 8);
  assert.equal((await call("list_changes")).changes.length, 8);
  assert.equal((await call("entry_history", { id: "design-architecture" })).history.length, 4);
}

test("the 1.x SDK works a day, and finds it all after a restart", async (t) => {
  const server = await startServer(t);
  await workADay(await connect(t, new Client(INFO), overHttp(StreamableHTTPClientTransport, server)));
  assert.deepEqual(await server.stop(), [0, null]);
  const restarted = await startServer(t, {}, server.dir);
  await assertDayIsKept(await connect(t, new Client(INFO), overHttp(StreamableHTTPClientTransport, restarted)));
});

test("mcp-remote carries a day", async (t) => {
  const server = await startServer(t);
  const args = [`${server.url}/mcp`, "--header", "Authorization:${AUTH_HEADER}"];
  const env = { ...server.env, AUTH_HEADER: HEADERS.Authorization };
  await workADay(await connect(t, new Client(INFO), new StdioClientTransport({ command: tool("mcp-remote"), args, env, stderr: "ignore" })));
});

for (const era of ERAS) {
  test(`the 2.x client accepts every skill in ${era}`, async (t) => {
    const client = new v2.Client(INFO, { versionNegotiation: { mode: era === ERAS[0] ? "legacy" : "auto" } });
    await connect(t, client, overHttp(v2.StreamableHTTPClientTransport, await startWithSkills(t)));
    const reader = new SkillsClient(client);
    const { skills } = await reader.list();
    assert.deepEqual(skills.map(({ uri }) => uri).sort(), SKILL_URIS);
    for (const skill of skills) {
      assert.ok((await reader.read(skill, "SKILL.md")).verified, skill.uri);
      const { resources } = await reader.readDirectory(skill.uri.replace("/SKILL.md", ""));
      assert.deepEqual(resources.map(({ uri }) => uri), [skill.uri]);
    }
  });

  for (const transport of ["http", "stdio"]) {
    test(`the 2.x client works a day in ${era} over ${transport}`, async (t) => {
      const server = await startServer(t);
      const client = new v2.Client(INFO, { versionNegotiation: { mode: era === ERAS[0] ? "legacy" : "auto" } });
      const stdio = () => new StdioV2({ command: BINARY, args: ["stdio"], env: server.env, stderr: "ignore" });
      await connect(t, client, transport === "http" ? overHttp(v2.StreamableHTTPClientTransport, server) : stdio());
      assert.equal(client.getNegotiatedProtocolVersion(), era);
      if (era === ERAS[0]) return workADay(client);

      const heard = new Promise((resolve) => client.setNotificationHandler("notifications/resources/updated", resolve));
      const subscription = await client.listen({ resourceSubscriptions: ["ls-design://entries/neu"] });
      await workADay(client);
      assert.equal((await heard).params.uri, "ls-design://entries/neu");
      await subscription.close();
    });

    test(`Python's client reads, writes and accepts every skill in ${era} over ${transport}`, async (t) => {
      const server = await startWithSkills(t);
      const args = [join(import.meta.dirname, "round_trip.py"), era, transport === "http" ? `${server.url}/mcp` : BINARY];
      const { code, stdout, stderr } = await run(process.env.PYTHON ?? "python3", args, { env: server.env });
      assert.equal(code, 0, stderr);
      assert.deepEqual(stdout.trim().split("\n").sort(), SKILL_URIS);
      assert.match(await server.command("context"), /Grüße aus Python/);
    });
  }
}
