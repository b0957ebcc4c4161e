// What the tests of the pages share.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { TOKEN, tools } from "./support.js";

export const UI = { LS_DESIGN_UI_ENABLED: "true" };
export const SCREENS = {
  desktop: { viewport: { width: 1200, height: 800 }, colorScheme: "light" },
  phone: { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
};

/** Calls tools with a new token of this name. */
export async function agent(t, server, name, ...limits) {
  const client = new Client({ name, version: "1" });
  const headers = { Authorization: `Bearer ${await server.command("token", "add", name, ...limits)}` };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit: { headers } }));
  t.after(() => client.close());
  return tools(client);
}

export async function replace(call, id, oldText, newText, changeSummary = "A test") {
  const { revision } = await call("read_entry", { id });
  return call("edit_entry", { id, expectedRevision: revision, edits: [{ oldText, newText }], changeSummary });
}

export async function signIn(page, url, token = TOKEN) {
  await page.goto(url);
  await page.locator("#token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("searchbox").waitFor();
}

/** Presses a button or follows a link, and waits for the next page. */
export async function press(page, name, role = "button") {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
}

export async function assertFits(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} scrolls sideways`);
}
