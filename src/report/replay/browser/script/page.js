// Functions for both Playwright and Selenium. A test gets those that it uses.

/** Runs in each page before its own scripts, and tells when the page has nothing left to do. */
function trackWork() {
  const view = /** @type {any} */ (window);
  const { setTimeout, clearTimeout, fetch, open } = view;
  const owner = view.frameElement && view.parent.pendingWork ? view.parent : view;
  /** @type {Map<unknown, {until: number, isRequest: boolean}>} */
  const pending = (view.pendingWork = owner.pendingWork ?? new Map());
  const begin = (/** @type {unknown} */ key, ms = 10_000, isRequest = true) =>
    pending.set(key, { until: Date.now() + ms, isRequest });
  const changed = () => begin("change", 100, false);
  // What follows from a piece of work may take a moment to show.
  const end = (/** @type {unknown} */ key) => {
    const work = pending.get(key);
    if (pending.delete(key)) work?.isRequest ? begin("answer", 100) : changed();
  };

  // A long timer hides a toast, and a long chain of timers is a clock.
  let depth = 0;
  view.setTimeout = (/** @type {any} */ callback, ms = 0, /** @type {unknown[]} */ ...args) => {
    if (typeof callback !== "function" || ms > 500) return setTimeout(callback, ms, ...args);
    const own = depth + 1;
    const timer = setTimeout(() => {
      if (own <= 3) end(timer);
      depth = own;
      try {
        callback(...args);
      } finally {
        depth = 0;
      }
    }, ms);
    if (own <= 3) begin(timer, 3000, false);
    return timer;
  };
  view.clearTimeout = (/** @type {number} */ timer) => (pending.delete(timer), clearTimeout(timer));
  view.fetch = (/** @type {unknown[]} */ ...args) => (begin(args), fetch(...args).finally(() => end(args)));
  view.open = (/** @type {unknown[]} */ ...args) => (begin("tab", 3000), open(...args));
  for (const [{ prototype }, answer, ms] of [
    [view.XMLHttpRequest, "loadend", 10_000],
    [view.WebSocket, "message", 1000],
  ]) {
    const { send } = prototype;
    prototype.send = function (/** @type {unknown[]} */ ...args) {
      this.addEventListener(answer, () => end(this), { once: true });
      begin(this, ms);
      return send.apply(this, args);
    };
  }
  const opensTab = (/** @type {any} */ event) => event.target.closest?.("[target=_blank]") && begin("tab", 3000);
  addEventListener("click", opensTab, true);
  addEventListener("beforeunload", () => begin(view));
  addEventListener("pagehide", () => end(view));
  new MutationObserver(changed).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  // No locator sees into a closed shadow root.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (/** @type {ShadowRootInit} */ options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  // Some pages never rest, so changes count for 3 s after the last answer, and nothing counts for more than 15 s.
  view.isSettled = (/** @type {number} */ waited) => {
    if (waited > 15_000) return true;
    const work = [...pending.values()].filter(({ until }) => until > Date.now());
    if (waited < 100 || document.readyState !== "complete" || work.some(({ isRequest }) => isRequest)) return false;
    if (Math.min(waited, Date.now() - (pending.get("answer")?.until ?? 0)) > 3000) return true;
    const isMoving = (/** @type {Animation} */ it) =>
      it.playState === "running" && it.effect?.getComputedTiming().endTime !== Infinity;
    return work.length === 0 && !document.getAnimations().some(isMoving);
  };
}

/**
 * Runs in the page, and gives the visible texts and values inside these elements, and their labels and icons.
 * @param {Element[]} roots
 */
function readTexts(roots) {
  /** @type {{texts: string[], whole: string, labels: string[]}} */
  const found = { texts: [], whole: "", labels: [] };
  const squeeze = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  /** @returns {string} */
  const read = (/** @type {any} */ node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, title, desc, [inert]")) return "";
    if (node.matches("br")) return " ";
    const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
    const isClipped = Math.min(box.width, box.height) <= 1 && style.overflow !== "visible";
    const isHidden = style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
    const hasText = [...node.childNodes].some((child) => child.data?.trim()) || node.matches("input, textarea");
    const isAway = hasText && node.childElementCount === 0 && box.width > 0 && !isInSight(node);
    if ((isHidden || isClipped || isAway) && !node.matches("body, option, optgroup")) return "";
    const labels = ["aria-label", "placeholder", "alt", "title"].map((name) => squeeze(node.getAttribute(name) ?? ""));
    const icons = [...node.classList].filter(() => node.matches("i, svg, span:empty"));
    found.labels.push(...new Set([...labels, ...icons.map((name) => name.split("-").slice(1).join(" "))]));
    const slotted = node.assignedNodes?.() ?? [];
    const inner = node.contentDocument?.body ?? node.shadowRoot ?? node;
    const children = slotted.length ? slotted : [...inner.childNodes];
    const isField = node.matches("textarea, input:not([type=checkbox], [type=radio])");
    const chosen = [...(node.selectedOptions ?? [])].map((option) => option.label).join(", ");
    const value = isField ? node.value : chosen;
    const before = found.texts.length;
    const all = value + (isField ? "" : children.map(read).join(""));
    const own =
      value ||
      children.map((/** @type {any} */ child) => (child.nodeType === Node.TEXT_NODE ? child.data : "")).join("");
    const inside = found.texts.slice(before);
    found.texts.push(
      ...new Set([own, all].map(squeeze).filter((text) => text && (own.trim() || !inside.includes(text)))),
    );
    return style.display === "inline" ? all : ` ${all} `;
  };
  found.whole = squeeze(roots.map(read).join(" "));
  return found;
}

/**
 * Runs in the page. To Playwright an element is visible even if it is cut off, far off the page or behind a backdrop.
 * @param {Element} element
 */
function isInSight(element) {
  const [box, document] = [element.getBoundingClientRect(), element.ownerDocument];
  // A control may be transparent until the mouse is over it.
  const opacityProperty = !element.closest("a, button, input, [role=button]");
  if (!box.width || !box.height || !element.checkVisibility({ visibilityProperty: true, opacityProperty }))
    return false;

  let { position } = getComputedStyle(element);
  for (let outer = element.parentElement; outer && position !== "fixed"; outer = outer.parentElement) {
    const [style, clip] = [getComputedStyle(outer), outer.getBoundingClientRect()];
    const isRoot = outer === document.documentElement;
    if (position === "absolute" && style.position === "static" && style.transform === "none" && !isRoot) continue;
    position = style.position;
    if (isRoot || (outer !== document.body && /auto|scroll/.test(style.overflow))) {
      // Scrolling shows all that does not lie before the start.
      if (style.direction === "rtl" || style.flexFlow.includes("reverse")) break;
      const scroller = isRoot ? (document.scrollingElement ?? outer) : outer;
      const [left, top] = [
        (isRoot ? 0 : clip.left) - scroller.scrollLeft,
        (isRoot ? 0 : clip.top) - scroller.scrollTop,
      ];
      if (box.right <= left || box.bottom <= top) return false;
      break;
    }
    const isOutside =
      box.right <= clip.left || box.left >= clip.right || box.bottom <= clip.top || box.top >= clip.bottom;
    if (isOutside && outer !== document.body && /^(hidden|clip)$/.test(style.overflow)) return false;
  }

  const stack = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return !stack.slice(0, Math.max(stack.indexOf(element), 0)).some((layer) => {
    const { left, top, right, bottom, width, height } = layer.getBoundingClientRect();
    const isOver = left <= box.left && top <= box.top && right >= box.right && bottom >= box.bottom;
    const isLarge = width * height >= (innerWidth * innerHeight) / 4;
    return isOver && isLarge && /fixed|absolute/.test(getComputedStyle(layer).position) && !element.contains(layer);
  });
}

/**
 * Runs in the page.
 * @param {HTMLSelectElement} select
 */
function selectedLabels(select) {
  return [...select.selectedOptions].map(({ label }) => label.replace(/\s+/g, " ").trim()).join(", ");
}

/**
 * Runs in the page. A link cannot be disabled, so it or its item gets a class.
 * @param {Element} element
 */
function isEnabled(element) {
  const marked = '[class~=disabled], [class$="-disabled"], [class*="-disabled "]';
  return !element.closest("[aria-disabled=true]") && !element.matches(`:disabled, ${marked}, li:is(${marked}) > *`);
}

/**
 * A recording has the name that the developer gave an element, but not the attribute that held it.
 * @param {string} name
 */
function nameSelector(name) {
  const attributes = ["id", "class~", "name", "data-testid", "data-test-id", "data-test", "data-cy", "data-action"];
  const selectors = attributes.map((attribute) => `[${attribute}=${JSON.stringify(name)}]`);
  // CSS modules append a hash.
  if (/^[a-z]+_[a-z-]+$/i.test(name)) selectors.push(`[class*="${name}__"]`);
  return `:is(${selectors.join(", ")})`;
}

/**
 * For an element without text, which a tooltip, a label or the class of its icon describes.
 * @param {string} tag
 * @param {string} title
 */
function titleSelector(tag, title) {
  const attributes = ["aria-label", "title", "alt", "data-bs-original-title", "data-original-title"];
  const selectors = attributes.map((attribute) => `[${attribute}=${JSON.stringify(title)}]`);
  const icon = title.replaceAll(" ", "-");
  if (/^[a-z\d-]+$/.test(icon)) selectors.push(`[class$="-${icon}"]`, `[class*="-${icon} "]`);
  const own = selectors.join(", ");
  return tag === "a" || tag === "button" ? `${tag}:is(${own}, :has(${own}))` : `${tag}:is(${own})`;
}
