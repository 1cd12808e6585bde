// Playwright's locators, for Selenium.

/**
 * Runs in the page, and gives the elements at the end of a chain of steps.
 * @param {[string, ...any[]][]} chain
 */
function findAll(chain) {
  /** @typedef {{text: string, exact: boolean} | {pattern: string}} Wanted */
  const fits = (/** @type {string} */ text, /** @type {Wanted} */ wanted) => {
    const own = text.replace(/\s+/g, " ").trim();
    if ("pattern" in wanted) return new RegExp(wanted.pattern).test(own);
    return wanted.exact ? own === wanted.text : own.toLowerCase().includes(wanted.text.toLowerCase());
  };
  /** @returns {any[]} */
  const childrenOf = (/** @type {any} */ node) => [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes];
  /** @returns {any[]} */
  const inside = (/** @type {any} */ node) =>
    childrenOf(node).flatMap((child) => (child.nodeType === Node.ELEMENT_NODE ? [child, ...inside(child)] : []));
  /** @returns {string} */
  const textOf = (/** @type {any} */ node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE ? node.data : "";
    if (node.matches("input[type=submit], input[type=button]")) return node.value;
    return node.matches("head, script, style") ? "" : childrenOf(node).map(textOf).join("");
  };
  const hasText = (/** @type {any} */ element, /** @type {Wanted} */ wanted) =>
    fits(textOf(element), wanted) && ![...element.children].some((child) => fits(textOf(child), wanted));
  // Chromium gives no role to the rows of a table that it takes for layout, and another to some fields.
  const roleOf = (/** @type {any} */ element) => {
    if (element.matches("tr:not([role])")) return "row";
    // It takes the browser long to compute a role.
    const tags = "a, button, input, select, textarea, li, nav, main, article, dialog, h1, h2, h3, h4, h5, h6";
    if (!element.matches(`[role], ${tags}`) || !element.checkVisibility()) return "";
    const isPicker = element.matches("input:is([type^=date], [type=time], [type=month], [type=week], [type=color])");
    return isPicker ? "textbox" : element.computedRole;
  };

  /** @type {Record<string, (element: any, ...args: any[]) => boolean>} */
  const searches = {
    role: (element, roles, name) =>
      roles.includes(roleOf(element)) && (!name || fits(element.computedName ?? "", name)),
    text: hasText,
    css: (element, selector) => element.matches(selector),
    named: (element, name, tag) => element.matches(tag + nameSelector(name)),
    titled: (element, tag, name) => {
      const isNamed = roleOf(element) === (tag === "a" ? "link" : tag) && element.computedName?.trim() === name;
      return isNamed || element.matches(titleSelector(tag, name));
    },
  };
  /** @type {Record<string, (found: any[], arg: any) => any[]>} */
  const filters = {
    children: (found) => found.flatMap((element) => [...element.children]),
    has_text: (found, wanted) => found.filter((element) => fits(textOf(element), wanted)),
    has: (found, wanted) => found.filter((element) => inside(element).some((part) => hasText(part, wanted))),
    seen: (found) => found.filter((element) => isInSight(element)),
    nth: (found, nth) => found.slice(nth).slice(0, 1),
  };
  /** @type {any[]} */
  let found = [document];
  for (const [step, ...args] of chain) {
    found =
      filters[step]?.(found, args[0]) ??
      [...new Set(found.flatMap(inside))].filter((element) => searches[step](element, ...args));
  }
  return found;
}

/** Runs in the page, and keeps the field of the next file chooser in its place, which Selenium cannot answer. */
function catchFileChooser() {
  const { click } = HTMLInputElement.prototype;
  const keep = (/** @type {Event} */ event) => {
    if (!(event.target instanceof HTMLInputElement) || event.target.type !== "file") return;
    event.preventDefault();
    /** @type {any} */ (window).fileChooser = event.target;
  };
  addEventListener("click", keep, true);
  HTMLInputElement.prototype.click = function () {
    // Selenium reaches only what is in the page, which must not hear of it.
    if (!this.isConnected) {
      document.body.appendChild(this).hidden = true;
      for (const type of ["click", "input", "change"]) this.addEventListener(type, (event) => event.stopPropagation());
    }
    click.call(this);
  };
}

/** Runs in each page, and logs its uncaught errors in full, since the driver's own log cuts them short. */
function logErrors() {
  const warn = console.warn.bind(console);
  const log = (/** @type {unknown} */ error) => warn(`uncaught:${encodeURIComponent(String(error))}`);
  addEventListener("error", (event) => log(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => log(event.reason));
}
