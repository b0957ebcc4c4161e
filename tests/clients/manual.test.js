// The manual in Chromium.
/* global document, getComputedStyle, innerWidth */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { openPage, screenshot, startServer } from "./support.js";

const SCREENS = {
  desktop: { viewport: { width: 1200, height: 800 }, colorScheme: "light" },
  phone: { viewport: { width: 390, height: 740 }, colorScheme: "dark" },
};
const WELL = "Status: ok · 6 entries · writes on";

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`the manual on a ${screen}`, async (t) => {
    const server = await startServer(t);
    const { page, problems } = await openPage(t, { ...options, permissions: ["clipboard-read", "clipboard-write"] });
    await page.goto(server.url);
    await page.getByText(WELL).waitFor();
    await screenshot(page, `manual-${screen}`);
    assert.equal(await page.getByRole("button", { name: "Copy" }).count(), await page.locator("pre").count());
    await page.locator(".snippet", { hasText: "claude mcp add" }).first().getByRole("button").click();
    await page.getByText("Copied").waitFor();
    assert.ok((await page.evaluate(() => navigator.clipboard.readText())).includes(`${server.url}/mcp`));

    for (const href of await page.locator("nav a").evaluateAll((links) => links.map((link) => link.href))) {
      await page.goto(href);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${href} scrolls sideways`);
      const isInSight = (links) => links.every((link) => link.getBoundingClientRect().right <= innerWidth);
      assert.ok(await page.locator("nav a").evaluateAll(isInSight), `${href} hides part of the menu`);
      assert.equal(await page.locator("nav [aria-current]").count(), 1, href);
    }

    await page.goto(`${server.url}/docs/access`);
    const label = await page.locator("td").nth(1).evaluate((cell) => getComputedStyle(cell, "::before").content);
    assert.match(label, screen === "phone" ? /Reads/ : /none/);
    await screenshot(page, `access-${screen}`);

    await page.goto(`${server.url}/docs/#design_edit_entry`);
    await page.locator("#design_edit_entry").getByText("edits[].oldText").waitFor();
    await screenshot(page, `tool-${screen}`);
    await page.goto(`${server.url}/docs/#design_search`);
    await page.locator("#design_search").getByText("results[].score").waitFor();
    assert.deepEqual(problems, []);
  });
}

test("the status tells the truth in words, and leads to help", async (t) => {
  const server = await startServer(t);
  const { page, problems } = await openPage(t, SCREENS.phone);
  await page.clock.install();
  await page.goto(server.url);
  const card = page.locator("#status");
  const help = card.getByRole("link", { name: "Troubleshooting" });
  const becomes = async (text) => {
    await page.clock.runFor(8000);
    await card.getByText(text).waitFor();
    assert.equal(await help.isVisible(), text !== WELL);
  };
  await becomes(WELL);

  const trouble = (status) => ({ status: 503, json: { status, entries: 6, writesEnabled: true } });
  for (const [answer, text] of [
    [trouble("unreadable"), "cannot read its store"],
    [{ status: 502, json: { error: "bad gateway" } }, "gives no status (HTTP 502)"],
    [trouble("in_doubt"), "disk failed"],
    [{ status: 200, body: "<h1>A portal</h1>" }, "gives no status (HTTP 200)"],
    [trouble("disk_full"), "disk is full"],
    // A server that hangs.
    [null, "does not answer"],
  ]) {
    await page.route("**/health", (route) => answer && route.fulfill(answer));
    await becomes(text);
    assert.doesNotMatch(await card.textContent(), /writes on|undefined/);
    await page.unrouteAll();
  }
  await becomes(WELL);

  await server.command("token", "add", "anna");
  writeFileSync(join(server.dir, "data/access/tokens.json"), "");
  await becomes("token file is damaged");
  await screenshot(page, "status-phone");
  await help.click();
  await page.locator("#troubleshooting:target").waitFor();
  assert.deepEqual(problems, []);
});
