// Functions for Playwright. A test gets those that it uses.

/**
 * The page to start on. A base URL with a path is that page itself.
 * @param {string | undefined} baseURL
 * @param {string} recorded
 */
function startPage(baseURL, recorded) {
  const base = new URL(process.env.BASE_URL || baseURL || recorded);
  if (!recorded || base.href !== `${base.origin}/`) return base.href;
  return base.origin + recorded.slice(new URL(recorded).origin.length);
}

/**
 * Gives a function that moves the mouse aside, and waits until the newest tab has nothing left to do.
 * @param {import("@playwright/test").Page} page
 * @param {(tab: import("@playwright/test").Page) => void} onSettled
 */
async function watch(page, onSettled) {
  const context = page.context();
  const newest = () => context.pages().at(-1) ?? page;
  await context.addInitScript(trackWork);
  await context.addInitScript(`window.isInSight = ${isInSight}`);
  return async ({ keepMouse = false } = {}) => {
    // A tab may close or go to another page at any time.
    if (!keepMouse) await Promise.allSettled([newest().mouse.move(1279, 799)]);
    const start = Date.now();
    const isSettled = () =>
      newest()
        .evaluate((waited) => /** @type {any} */ (window).isSettled?.(waited) ?? true, Date.now() - start)
        .catch(() => false);
    await expect.poll(isSettled, { message: "the page settles", intervals: [50], timeout: 30_000 }).toBe(true);
    onSettled(newest());
  };
}

/**
 * Collects the uncaught errors of all tabs.
 * @param {import("@playwright/test").Page} page
 */
function watchErrors(page) {
  /** @type {string[]} */
  const errors = [];
  page.context().on("weberror", (event) => errors.push(String(event.error()).replace(/\s+/g, " ")));
  return errors;
}

/**
 * Collects the addresses that answer with a status of 5xx.
 * @param {import("@playwright/test").Page} page
 */
function watchServerErrors(page) {
  /** @type {string[]} */
  const addresses = [];
  page.context().on("response", (response) => response.status() >= 500 && addresses.push(response.url()));
  return addresses;
}

/**
 * Gives the browser's own dialogs the answers that are waiting, dismisses any others, and collects their messages.
 * @param {import("@playwright/test").Page} page
 */
function watchDialogs(page) {
  /** @type {{accepts: boolean, text?: string}[]} */
  const answers = [];
  /** @type {string[]} */
  const messages = [];
  page.context().on("dialog", (dialog) => {
    if (dialog.type() === "beforeunload") return dialog.accept();
    messages.push(dialog.message().replace(/\s+/g, " ").trim());
    const answer = answers.shift();
    return answer?.accepts ? dialog.accept(answer.text ?? dialog.defaultValue()) : dialog.dismiss();
  });
  return {
    messages,
    willAccept: (/** @type {string | undefined} */ text = undefined) => answers.push({ accepts: true, text }),
    willDismiss: () => answers.push({ accepts: false }),
  };
}

/** Adds the selector engine behind `seen`. Another test file may have done so. */
async function registerSeen() {
  const engine = `({ queryAll: (root) => [root].filter(${isInSight}) })`;
  await Promise.allSettled([selectors.register("seen", engine)]);
}

/**
 * Those of some elements that a user can see.
 * @param {import("@playwright/test").Locator} elements
 */
function seen(elements) {
  return elements.locator("seen=true");
}

/**
 * Matches this name and no longer one, though an icon font may add a character to it.
 * @param {string} name
 */
function just(name) {
  return new RegExp(`^\\W*${name.replace(/\W/g, "\\$&")}\\W*$`);
}

/**
 * A field or a select with this accessible name.
 * @param {import("@playwright/test").Page | import("@playwright/test").Locator | import("@playwright/test").FrameLocator} scope
 * @param {string | RegExp} [name]
 */
function field(scope, name, { exact = false } = {}) {
  const roles = /** @type {const} */ (["textbox", "searchbox", "combobox", "listbox", "spinbutton"]);
  return roles.map((role) => scope.getByRole(role, { name, exact })).reduce((all, one) => all.or(one));
}

/**
 * A dialog of the page, of either role.
 * @param {import("@playwright/test").Page | import("@playwright/test").Locator | import("@playwright/test").FrameLocator} scope
 */
function modal(scope) {
  return scope.getByRole("dialog").or(scope.getByRole("alertdialog"));
}

/**
 * An element without text, by its accessible name, its tooltip or its icon.
 * @param {import("@playwright/test").Page | import("@playwright/test").Locator | import("@playwright/test").FrameLocator} scope
 * @param {string} tag
 * @param {string} name
 */
function titled(scope, tag, name) {
  const found = scope.locator(titleSelector(tag, name));
  if (tag !== "a" && tag !== "button") return found;
  return scope.getByRole(tag === "a" ? "link" : tag, { name, exact: true }).or(found);
}

/**
 * An element with this id, test id, name or class.
 * @param {import("@playwright/test").Page | import("@playwright/test").Locator | import("@playwright/test").FrameLocator} scope
 * @param {string} name
 */
function named(scope, name, tag = "") {
  return scope.locator(tag + nameSelector(name));
}

/**
 * Replaces what a field holds key by key, since `fill` sends no key events.
 * @param {import("@playwright/test").Locator} input
 * @param {string} text
 */
async function retype(input, text) {
  await input.selectText();
  await (text ? input.pressSequentially(text) : input.press("Backspace"));
}

/**
 * Drags in several moves, which scripts that follow the mouse need.
 * @param {import("@playwright/test").Locator} source
 * @param {import("@playwright/test").Locator | [number, number]} to An element, or a distance across and down.
 */
async function drag(source, to) {
  const middle = async (/** @type {import("@playwright/test").Locator} */ element) => {
    const box = await element.boundingBox();
    if (!box) throw new Error(`${element} is not visible`);
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  await source.scrollIntoViewIfNeeded();
  const [x, y] = await middle(source);
  const [toX, toY] = Array.isArray(to) ? [x + to[0], y + to[1]] : await middle(to);
  const { mouse } = source.page();
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(toX, toY, { steps: 4 });
  await mouse.move(toX, toY);
  await mouse.up();
}

/**
 * Goes back, or closes a pop-up tab that has no earlier page.
 * @param {import("@playwright/test").Page} page
 */
async function back(page) {
  const isFirstPage = await page.evaluate(() => history.length === 1);
  await (isFirstPage && page !== page.context().pages()[0] ? page.close() : page.goBack());
}

/**
 * Closes pop-up tabs and loads the start page afresh, even if only its fragment differs.
 * @param {import("@playwright/test").Page} page
 * @param {string} address
 */
async function restart(page, address) {
  const [first, ...popUps] = page.context().pages();
  for (const tab of popUps) await tab.close();
  await first.goto("about:blank");
  await first.goto(address);
}

/**
 * The file of this name in the folder UPLOADS, or else a sample.
 * @param {string} name
 * @param {string} sample In Base64.
 */
function upload(name, sample) {
  // Playwright takes an empty type from the name.
  const folder = process.env.UPLOADS;
  return folder ? `${folder}/${name}` : { name, mimeType: "", buffer: Buffer.from(sample, "base64") };
}

/** @param {string} name */
function secret(name) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/**
 * How many parts of an element have just this text, value or label.
 * @param {import("@playwright/test").Locator} scope
 * @param {string} text
 */
async function timesShown(scope, text) {
  const { texts, labels } = await scope.evaluateAll(readTexts);
  return Math.max(...[texts, labels].map((all) => all.filter((one) => one === text).length));
}

/**
 * Whether an element shows these texts in this order, and no more besides than the others.
 * @param {import("@playwright/test").Locator} scope
 * @param {string[]} texts
 * @param {string[]} others
 */
async function showsJust(scope, texts, others = []) {
  const bare = (/** @type {string} */ text) => text.replace(/\s/g, "");
  const shown = bare(await shownText(scope));
  let end = 0;
  for (const text of texts.map(bare)) {
    if (!shown.includes(text, end)) return false;
    end = shown.indexOf(text, end) + text.length;
  }
  return shown.length <= bare([...texts, ...others].join("")).length;
}

/**
 * All the text that an element shows, with the values of its fields.
 * @param {import("@playwright/test").Locator} scope
 */
async function shownText(scope) {
  return (await scope.evaluateAll(readTexts)).whole;
}
