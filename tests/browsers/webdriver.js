// Stock browsers, driven over W3C WebDriver. Playwright's Chromium has no back/forward cache, and it cannot drive the other two.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { CHROMIUM } from "../clients/support.js";

const ENTER = "\uE007";
const PATIENCE = 90_000;
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** Each browser's driver, and what it is asked for. None resolves a name outside this machine. */
export const BROWSERS = {
  Chromium: {
    driver: ["chromedriver"],
    capabilities: { "goog:chromeOptions": { binary: CHROMIUM.executablePath, args: ["--headless", "--no-sandbox", ...CHROMIUM.args] } },
  },
  Firefox: {
    driver: ["geckodriver", "--websocket-port=0"],
    capabilities: {
      "moz:firefoxOptions": {
        args: ["--headless"],
        prefs: { "network.dns.disabled": true, "network.proxy.type": 0, "dom.confirm_repost.testing.always_accept": true },
      },
    },
  },
  WebKit: { driver: ["xvfb-run", "--auto-servernum", "WebKitWebDriver"], capabilities: {} },
};

// A signal alone would skip the handlers that stop the browsers.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

/** Tries until the answer is truthy. */
export async function until(what, attempt) {
  const deadline = Date.now() + PATIENCE;
  let cause;
  while (Date.now() < deadline) {
    const result = await attempt().catch((error) => void (cause = error));
    if (result) return result;
    await setTimeout(20);
  }
  throw new Error(`gave up waiting for ${what}`, { cause });
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function request(method, url, body) {
  const response = await fetch(url, { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

export async function startBrowser(t, name) {
  const { driver, capabilities } = BROWSERS[name];
  const home = mkdtempSync(join(tmpdir(), "design-mcp-browser-"));
  const port = await freePort();
  // With no graphics card, compositing only costs WebKit time.
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const child = spawn(driver[0], [...driver.slice(1), `--port=${port}`], { env, stdio: "ignore", detached: true });
  await once(child, "spawn");
  const exited = once(child, "exit");
  // The driver has a process group of its own, so that its browser and Xvfb end with it.
  const stop = () => process.kill(-child.pid, "SIGTERM");
  process.once("exit", stop);
  t.after(async () => {
    process.off("exit", stop);
    stop();
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  const url = `http://127.0.0.1:${port}`;
  await until(driver[0], () => request("GET", `${url}/status`));
  const { sessionId } = await request("POST", `${url}/session`, { capabilities: { alwaysMatch: capabilities } });
  return new Browser(name, `${url}/session/${sessionId}`);
}

class Browser {
  constructor(name, session) {
    this.name = name;
    this.send = (path, body = {}) => request("POST", `${session}/${path}`, body);
    this.ask = (path, method = "GET") => request(method, `${session}/${path}`);
  }

  /** Runs a function in the page. */
  run(script, ...args) {
    return this.send("execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  /** Does something that leads to another document, and waits until that has loaded. */
  async leave(action) {
    const mark = randomUUID();
    await this.run((mark) => void (window.mark = mark), mark);
    await action();
    await until("the next page", () => this.run((mark) => window.mark !== mark && document.readyState === "complete", mark));
  }

  open(url) {
    return this.send("url", { url });
  }

  back() {
    return this.leave(() => this.send("back"));
  }

  reload() {
    return this.leave(() => this.send("refresh"));
  }

  async find(selector) {
    return this.send("element", { using: "css selector", value: selector });
  }

  async click(selector) {
    await this.send(`element/${(await this.find(selector))[ELEMENT]}/click`);
  }

  /** Clicks a button or a link, and waits for the next page. */
  press(selector) {
    return this.leave(() => this.click(selector));
  }

  /** Types at the end of a field, or chooses the file at this path. Browsers restore only what was really typed. */
  async type(selector, text) {
    await this.send(`element/${(await this.find(selector))[ELEMENT]}/value`, { text: text.replaceAll("\n", ENTER) });
  }

  async clear(selector) {
    await this.send(`element/${(await this.find(selector))[ELEMENT]}/clear`);
  }

  value(selector) {
    return this.run((selector) => document.querySelector(selector)?.value, selector);
  }

  has(selector) {
    return this.run((selector) => document.querySelector(selector) !== null, selector);
  }

  text() {
    return this.run(() => document.body.innerText);
  }

  /** Runs the steps in a new tab, closes it and comes back. */
  async inNewTab(steps) {
    const first = await this.ask("window");
    await this.send("window", { handle: (await this.send("window/new", { type: "tab" })).handle });
    try {
      await steps();
    } finally {
      await this.ask("window", "DELETE");
      await this.send("window", { handle: first });
    }
  }
}
