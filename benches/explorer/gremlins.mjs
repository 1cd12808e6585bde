// Unleashes gremlins.js on every page that loads, until it is stopped. Writes the time of each action to a file.
import { createWriteStream, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gremlinsFile, playwright } from "./packages.mjs";

/**
 * Runs in the page: the default horde, except that it logs, and stops neither after 1,000 actions nor after 10 errors.
 * @param {number} seed
 */
function unleash(seed) {
  if (window !== top) return;
  const { gremlins, navigation, noteAction } = /** @type {any} */ (window);
  navigation.addEventListener("navigate", (/** @type {any} */ event) => {
    if (new URL(event.destination.url).origin !== location.origin) event.preventDefault();
  });
  addEventListener("load", async () => {
    const ignore = () => {};
    const log = (/** @type {string} */ who) => who === "gremlin" && noteAction();
    const horde = gremlins.createHorde({
      species: Object.values(gremlins.species).map((species) => species({ log: true })),
      mogwais: [gremlins.mogwais.alert()],
      strategies: [gremlins.strategies.distribution({ nb: Infinity })],
      logger: { log, info: ignore, warn: ignore, error: ignore },
      // With one seed for all pages, it would do the same on each visit.
      randomizer: new gremlins.Chance(seed, await /** @type {any} */ (window).nextVisit()),
    });
    // An exception in a gremlin ends the attack.
    for (;;) await horde.unleash().catch(ignore);
  });
}

/** @type {{url: string, seed: number, actions: string, executablePath: string, args: string[]}} */
const { url, seed, actions, ...launch } = JSON.parse(process.argv[2]);
const record = createWriteStream(actions, { flags: "a" });
const browser = await playwright().chromium.launch(launch);
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, acceptDownloads: false });
let visits = 0;
await page.exposeFunction("nextVisit", () => visits++);
await page.exposeFunction("noteAction", () => void record.write(`${Date.now() / 1000}\n`));
await page.addInitScript(`${readFileSync(gremlinsFile(), "utf8")}\n;(${unleash})(${seed});`);
page.on("dialog", (dialog) => dialog.accept().catch(() => {}));
page.on("popup", (popup) => popup.close().catch(() => {}));

// Gremlins cannot go back, so they are fetched from pages with no way out, such as JSON or an error.
const hasWayOut = () => document.readyState !== "complete" || Boolean(document.querySelector("a[href], button"));
while (browser.isConnected()) {
  const isStuck = !(await page.evaluate(hasWayOut).catch(() => true)) || !page.url().startsWith(new URL(url).origin);
  if (isStuck) await page.goto(url).catch(() => {});
  await sleep(1000);
}
record.end();
