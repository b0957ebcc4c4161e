// @ts-check

/** @param {HTMLElement} card */
async function showStatus(card) {
  let text = "The server does not answer";
  card.dataset.state = "down";
  try {
    /** @type {{status: string, entries: number, writesEnabled: boolean}} */
    const health = await (await fetch(card.dataset.health ?? "")).json();
    card.dataset.state = health.status === "ok" ? "ok" : "down";
    text = `Status: ${health.status} · ${health.entries} entries · writes ${health.writesEnabled ? "on" : "off"}`;
  } catch {
    // The text above says it.
  }
  const line = card.querySelector("p");
  if (line && line.textContent !== text) line.textContent = text;
}

/** @param {HTMLPreElement} snippet */
function addCopyButton(snippet) {
  const frame = Object.assign(document.createElement("div"), { className: "snippet" });
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText((snippet.textContent ?? "").trimEnd());
      button.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(snippet);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  snippet.replaceWith(frame);
  frame.append(button, snippet);
}

document.querySelectorAll("pre").forEach(addCopyButton);

// On a phone, the pages are one row that scrolls.
const current = document.querySelector("nav [aria-current]");
current?.parentElement?.scrollBy(current.getBoundingClientRect().left - innerWidth / 3, 0);

const statusCard = document.getElementById("status");
if (statusCard) {
  showStatus(statusCard);
  setInterval(() => document.hidden || showStatus(statusCard), 10_000);
}
