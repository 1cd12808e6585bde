// Prints, as JSON, the controls in Playwright's ARIA snapshot of a page that a click would reach.
import { playwright } from "./packages.mjs";

/** @typedef {{role: string, name?: string, ref?: string, disabled?: boolean, children?: (AriaNode | string)[]}} AriaNode */

const ROLES = new Set(
  `button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton
   tab menuitem menuitemcheckbox menuitemradio treeitem`.split(/\s+/),
);

/**
 * @param {(AriaNode | string)[]} nodes
 * @returns {AriaNode[]}
 */
const flatten = (nodes) =>
  nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...flatten(node.children ?? [])]));

/**
 * Runs in the page. Playwright's trial click makes the same test, but moves the mouse, and fails only by timing out.
 * @param {Element} element
 */
function examine(element) {
  /** @param {Element} node */
  const parentOf = (node) =>
    node.assignedSlot ?? node.parentElement ?? /** @type {ShadowRoot} */ (node.parentNode)?.host;
  /** @type {(node: Element | null | undefined) => Element[]} */
  const upFrom = (node) => (node ? [node, ...upFrom(parentOf(node))] : []);
  /** @param {Element} node */
  const frameOf = (node) => node.ownerDocument.defaultView?.frameElement;
  /** @type {(node: Element | null | undefined) => Element[]} */
  const upToTop = (node) => (node ? [...upFrom(node), ...upToTop(frameOf(node))] : []);
  /** @param {Element} frame */
  const cornerOf = (frame) => {
    const { x, y } = frame.getBoundingClientRect();
    return [x + frame.clientLeft, y + frame.clientTop];
  };

  /** @type {(target: Element, x: number, y: number) => boolean} */
  const isHit = (target, x, y) => {
    let hit = target.ownerDocument.elementFromPoint(x, y);
    while (hit?.shadowRoot) {
      // Over slotted text, a shadow root names its own host first.
      const root = hit.shadowRoot;
      const inner = root.elementsFromPoint(x, y).find((node) => root.contains(node));
      if (!inner) break;
      hit = inner;
    }
    if (!upFrom(hit).includes(target)) return false;
    const frame = frameOf(target);
    return !frame || isHit(frame, x + cornerOf(frame)[0], y + cornerOf(frame)[1]);
  };

  let { x, y, width, height } = element.getBoundingClientRect();
  for (let frame = frameOf(element); frame; frame = frameOf(frame))
    [x, y] = [x + cornerOf(frame)[0], y + cornerOf(frame)[1]];
  const bounds = [x, y, x + width, y + height];

  const scrolls = upToTop(element).map((node) => ({ node, left: node.scrollLeft, top: node.scrollTop }));
  const isReached = /** @type {const} */ (["nearest", "center", "end", "start"]).some((block) => {
    element.scrollIntoView({ block, inline: block, behavior: "instant" });
    const box = [...element.getClientRects()].find(({ width, height }) => width * height > 0.99);
    const target = element.closest("button, [role=button], a, [role=link]") ?? element;
    return box && isHit(target, box.x + box.width / 2, box.y + box.height / 2);
  });
  for (const { node, left, top } of scrolls) node.scrollTo({ left, top, behavior: "instant" });

  const link = /** @type {HTMLAnchorElement | null} */ (element.closest("a[href]"));
  const isForeign = link && link.protocol !== "javascript:" && link.origin !== location.origin;
  return { isReached, bounds, leaves: Boolean(isForeign || link?.hasAttribute("download")) };
}

/**
 * Runs in the page: the bounds of all elements, by whether they belong to the modal.
 * @param {string} selector
 */
function splitByModal(selector) {
  /** @type {{inside: number[][], outside: number[][]}} */
  const boxes = { inside: [], outside: [] };
  /** @type {(element: Element, isInside: boolean, x: number, y: number) => void} */
  const visit = (element, isInside, x, y) => {
    isInside ||= element.matches(selector);
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (right > left) boxes[isInside ? "inside" : "outside"].push([left + x, top + y, right + x, bottom + y]);
    for (const child of [...element.children, ...(element.shadowRoot?.children ?? [])]) visit(child, isInside, x, y);
    const framed = /** @type {HTMLIFrameElement} */ (element).contentDocument?.body;
    if (framed) visit(framed, isInside, x + left + element.clientLeft, y + top + element.clientTop);
  };
  visit(document.body, false, 0, 0);
  return boxes;
}

/** @param {import("playwright-core").Page} page */
async function controlsOf(page) {
  // Only this mode looks into frames, and names the elements.
  const nodes = /** @type {AriaNode[]} */ (await page.ariaSnapshotJSON({ mode: "ai" }));
  // A node without a `ref` is invisible, or takes no pointer events.
  const listed = flatten(nodes).filter(({ role, ref, disabled }) => ROLES.has(role) && ref && !disabled);
  const controls = await Promise.all(
    listed.map(async ({ role, name = "", ref }) => {
      const seen = await page.locator(`aria-ref=${ref}`).evaluate(examine);
      return seen.isReached ? [{ role, name, leaves: seen.leaves, bounds: seen.bounds }] : [];
    }),
  );
  return controls.flat();
}

/** @type {{url: string, modal: string | null, executablePath: string, args: string[]}} */
const { url, modal, ...launch } = JSON.parse(process.argv[2]);
const browser = await playwright().chromium.launch(launch);
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const response = await page.goto(url, { waitUntil: "networkidle" });
  if (!response?.ok()) throw new Error(`${url} answers with status ${response?.status()}`);
  // Apps go on drawing after their last request, some behind a loading screen.
  let [before, controls] = ["", /** @type {object[]} */ ([])];
  for (let tries = 0; !controls.length || JSON.stringify(controls) !== before; tries++) {
    if (tries === 20) throw new Error(`${url} shows no controls, or does not come to rest`);
    await page.waitForTimeout(1000);
    [before, controls] = [JSON.stringify(controls), await controlsOf(page)];
  }
  const boxes = modal ? await page.evaluate(splitByModal, modal) : null;
  console.log(JSON.stringify({ controls, modal: boxes }));
} finally {
  await browser.close();
}
