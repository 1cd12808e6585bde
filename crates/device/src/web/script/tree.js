// From the DOM to widgets.

/** Below the limits of `Layout`, and of what can be read in a step. */
const MAX_ELEMENTS = 20000;
const MAX_DEPTH = 400;
const MAX_TEXT_LENGTH = 10000;

const UNSEEN = wordSet(
  "script style template noscript link meta head datalist defs clipPath marker mask pattern symbol title desc",
);

/**
 * @typedef {object} Widget
 * @property {Element} element
 * @property {string} kind
 * @property {string} name
 * @property {string} text
 * @property {string} description
 * @property {DOMRect} box
 * @property {number} flags
 * @property {Widget[]} children
 * @property {Element[]} hosts
 * @property {object | null} hint
 * @property {boolean} inline Whether it is only a part of a line of text.
 * @property {string} run Its text and that of its children, with the spaces around it.
 */

/**
 * What is gathered over the whole page.
 * @typedef {object} Reading
 * @property {number} left Elements that may still be read.
 * @property {boolean} hearsKeys
 * @property {Map<Element, string[]>} headers
 */

/**
 * What an element's ancestors mean for it.
 * @typedef {object} Scope
 * @property {Sight} sight
 * @property {number} depth
 * @property {Reading} reading
 * @property {string} parentKind
 * @property {string[]} run The pieces of the parent's text so far.
 * @property {boolean} inRow
 * @property {boolean} inMenu
 * @property {string} cursor
 * @property {boolean} hearsClicks Whether something above listens for clicks, and does not say on what.
 * @property {Element | null} hovered
 * @property {Listening["delegated"]} delegated
 * @property {boolean} doubleClicks Whether something above takes double clicks, and does not say on what.
 */

/**
 * The widgets for an element: none, one, or those of its children if it says nothing itself.
 * @param {Element} element
 * @param {Scope} outer
 * @returns {Widget[]}
 */
function widgetsOf(element, outer) {
  if (UNSEEN.has(element.localName) || element.hasAttribute("inert") || outer.depth > MAX_DEPTH) return [];
  if (outer.reading.left-- <= 0) return [];
  const style = styleOf(element);
  const seen =
    (element.localName === "option" || element.localName === "optgroup") && !element.hasAttribute("hidden")
      ? { sight: outer.sight, box: boxOf(element.closest("select") ?? element) }
      : look(element, style, outer.sight, outer.hovered);
  if (!seen) return [];

  const given = element.localName === "body" ? "" : nameOf(element);
  const isTransparent = !given && style.display === "contents";
  const isRow = LISTS.has(outer.parentKind) && !isTransparent;
  const role = roleOf(element);
  const kind = classOf(element, given, role);
  const listening = listeningOf(element, element.ownerDocument.defaultView ?? window);
  for (const { gesture, selector } of outer.delegated) if (matches(element, selector)) listening.exact.add(gesture);
  const hears = (/** @type {Gesture} */ gesture) => listening.own.has(gesture) || listening.exact.has(gesture);
  const inRow = outer.inRow || isRow;
  /** @type {Scope} */
  const scope = {
    ...outer,
    sight: seen.sight,
    depth: outer.depth + 1,
    parentKind: isTransparent ? outer.parentKind : kind,
    run: [],
    inRow,
    inMenu: outer.inMenu || kind === "menu",
    cursor: style.cursor,
    hearsClicks: outer.hearsClicks || listening.own.has("click"),
    hovered: hears("hover") && (inRow || !element.querySelector("ul, ol, table, form")) ? element : outer.hovered,
    delegated: listening.delegated.length ? [...outer.delegated, ...listening.delegated] : outer.delegated,
    doubleClicks: outer.doubleClicks || listening.dispatches || (!inRow && listening.own.has("dblclick")),
  };
  const value = valueOf(element);
  const content = contentOf(element, value === undefined || kind === "select" ? scope : null);
  if (seen.sight.isCovered) return content.children;
  if (hears("key") && !isField(element)) outer.reading.hearsKeys = true;

  /** @type {Widget} */
  const widget = {
    element,
    kind,
    // What tells one row from another is its data or its state.
    name: isRow && !matches(element, "input, button, select, textarea") ? "" : given,
    text: value ?? (seen.sight.covers.some(({ isTotal }) => isTotal) ? "" : squeeze(content.own)),
    description: "",
    box: seen.box,
    flags: declaredFlags(element, role),
    children: content.children,
    hosts: seen.sight.hosts,
    hint: null,
    inline: false,
    run: scope.run.join(""),
  };
  if (!widget.name && kind === "a" && !inRow) widget.name = destinationOf(element, scope.inMenu);
  addGestures(widget, listening, outer, scope);
  if (value === undefined && overflows(element, style) && element !== document.body) widget.flags |= FLAG.scrollable;
  if (isDraggable(element, scope.cursor, outer.cursor)) widget.flags |= FLAG.draggable;
  widget.description = descriptionOf(widget, value ?? squeeze(widget.run.slice(0, MAX_TEXT_LENGTH)));
  if (value === undefined) joinText(widget, style);
  const isRowText = inRow && widget.text && !(widget.flags & ACTIONS) && !element.closest("a, button, select");
  if (scope.doubleClicks && isRowText && !element.querySelector("a")) widget.flags |= FLAG.doubleClickable;
  nameTwins(widget);
  if (kind === "tr") nameCells(widget, outer.reading.headers);
  widget.hint = hintOf(widget, style, hears("hover") && kind !== "body");
  outer.run.push(widget.run);
  const matters = widget.text || widget.flags & (ACTIONS | WIDE_ACTIONS) || widget.hint;
  if (matters || !(isTransparent || isWrapper(widget, outer.parentKind))) return [widget, ...bubbleAt(widget)];
  for (const child of widget.children) child.flags |= widget.flags & FLAG.selected;
  return widget.children;
}

/**
 * @param {Element} element
 * @param {Scope | null} scope Null if its child nodes are not shown.
 */
function contentOf(element, scope) {
  const content = { own: "", children: /** @type {Widget[]} */ ([]) };
  const isFolded = matches(element, "details:not([open])");
  for (const node of scope ? drawnChildren(element) : []) {
    if (isFolded && loose(node).localName !== "summary") continue;
    if (node.nodeType === Node.TEXT_NODE || loose(node).localName === "br") {
      content.own += node.nodeValue ?? " ";
      scope?.run.push(node.nodeValue ?? " ");
    } else if (node.nodeType === Node.ELEMENT_NODE && scope) {
      try {
        content.children.push(...widgetsOf(loose(node), scope));
      } catch (error) {
        // A page can redefine whatever is asked of an element.
        report("W", `an element ${node.nodeName} could not be read and is left out: ${error}`);
      }
    }
  }
  return content;
}

/** The widgets of the page, each with its parent's position, and whether it listens for keys. */
function readTree() {
  const root = document.body ?? document.documentElement;
  if (!root || location.protocol === "chrome-error:") return { tree: [], hearsKeys: false };
  const above = [window, document, document.documentElement].map((target) => listeningOf(target, window));
  const sight = {
    hosts: [],
    standIn: null,
    unveiled: false,
    clip: null,
    absoluteClip: null,
    covers: [],
    isCovered: false,
    scrolled: false,
  };
  const reading = { left: MAX_ELEMENTS, hearsKeys: above.some(({ own }) => own.has("key")), headers: new Map() };
  const roots = widgetsOf(root, {
    sight,
    depth: 0,
    reading,
    parentKind: "",
    run: [],
    inRow: false,
    inMenu: false,
    cursor: "auto",
    hearsClicks: false,
    hovered: null,
    delegated: above.flatMap(({ delegated }) => delegated),
    doubleClicks: above.some(({ own, dispatches }) => dispatches || own.has("dblclick")),
  });
  if (reading.left < 0) report("W", `the page has more than ${MAX_ELEMENTS} elements; the rest are left out`);
  if (roots[0]) {
    roots[0].box = new DOMRect(0, 0, innerWidth, innerHeight);
    // All of the page is in the tree, so scrolling it matters only if the page notices.
    const notices = shared.watchesScrolling || above.some(({ own }) => own.has("scroll"));
    if (notices && (document.scrollingElement?.scrollHeight ?? 0) > innerHeight) roots[0].flags |= FLAG.scrollable;
  }
  /** @type {{widget: Widget, parent: number | null}[]} */
  const flat = [];
  const add = (/** @type {Widget} */ widget, /** @type {number | null} */ parent) => {
    const position = flat.push({ widget, parent }) - 1;
    for (const child of widget.children) add(child, position);
  };
  for (const widget of roots) add(widget, null);
  return { tree: flat, hearsKeys: reading.hearsKeys };
}
