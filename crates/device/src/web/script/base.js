// The files of this folder are joined into one function, which runs in every frame before the page's own scripts.
// Its parameter `WORDS` has the lists of `words.toml`.

// Old libraries replace these with versions of their own, and pages use their names for other things.
const { Map, Set, WeakMap, WeakSet, Promise, URL, MutationObserver, Node, Event, getComputedStyle } = window;
const { navigation } = loose(window);
const nativeStringify = JSON.stringify;
const later = window.setTimeout.bind(window);
const nativeFrame = window.requestAnimationFrame.bind(window);
const nativeListen = EventTarget.prototype.addEventListener;
const nativeMatches = Element.prototype.matches;
const nativeQueries = [Document, DocumentFragment].map(({ prototype }) => prototype.querySelectorAll);
const nativeFind = Array.prototype.find;

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} fits
 * @returns {T | undefined}
 */
function firstOf(items, fits) {
  return nativeFind.call(items, fits);
}

/**
 * Old libraries give arrays a `toJSON` that makes texts of them.
 * @param {unknown} value
 */
function stringify(value) {
  const own = Object.getOwnPropertyDescriptor(Array.prototype, "toJSON");
  if (own) delete loose(Array.prototype).toJSON;
  try {
    return nativeStringify(value);
  } finally {
    if (own) Object.defineProperty(Array.prototype, "toJSON", own);
  }
}

const HANDLE = Symbol.for("tracelode");

/**
 * What the frames of one origin know together.
 * @typedef {object} Shared
 * @property {WeakMap<EventTarget, Map<string, Set<unknown>>>} listeners By type of event.
 * @property {Set<Task>} tasks
 * @property {Map<string, number>} active When each kind of work last happened.
 * @property {Set<Document | ShadowRoot>} roots
 * @property {WeakMap<Element, ShadowRoot>} shadows Also those that are closed.
 * @property {number} skew How far the clock has been put forward.
 * @property {Element | null} refused The field for which the browser has just refused a form.
 * @property {Promise<unknown> | null} frame The frame that will show the last change.
 * @property {number} logged Messages since the last observation.
 * @property {boolean} watchesScrolling
 */

/** @type {Shared} */
const shared = sharedByParent() ?? {
  listeners: new WeakMap(),
  tasks: new Set(),
  active: new Map(),
  roots: new Set(),
  shadows: new WeakMap(),
  skew: 0,
  refused: null,
  frame: null,
  logged: 0,
  watchesScrolling: false,
};

/** @returns {Shared | undefined} */
function sharedByParent() {
  return window.frameElement ? loose(window.parent)[HANDLE]?.shared : undefined;
}

/**
 * For properties that frameworks add, and those that only some elements have.
 * @param {unknown} value
 * @returns {any}
 */
function loose(value) {
  return value;
}

/**
 * Listens ahead of the page, and without counting as one of its listeners.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 */
function listen(target, type, listener) {
  nativeListen.call(target, type, listener, true);
}

/**
 * Replaces a method. A proxy keeps its name, its length and its look of native code, which libraries test.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => unknown} apply
 */
function wrap(owner, name, apply) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
}

/** @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {string} text */
function wordSet(text) {
  return new Set(text.split(/\s+/));
}

/**
 * The result for each argument is kept. Pages repeat the same few classes thousands of times.
 * @template T
 * @param {(text: string) => T} compute
 */
function remembered(compute) {
  /** @type {Map<string, T>} */
  const known = new Map();
  return (/** @type {string} */ text) => {
    if (known.size > 20000) known.clear();
    if (!known.has(text)) known.set(text, compute(text));
    return /** @type {T} */ (known.get(text));
  };
}

/**
 * @param {Document | ShadowRoot} root
 * @param {string} selector
 * @returns {Element[]}
 */
function allIn(root, selector) {
  return [...nativeQueries[root.nodeType === Node.DOCUMENT_NODE ? 0 : 1].call(root, selector)];
}

/**
 * @param {Element} element
 * @param {string} selector One from the page may be in a library's own dialect, and then matches nothing.
 */
function matches(element, selector) {
  try {
    return nativeMatches.call(element, selector);
  } catch {
    return false;
  }
}

/** @param {Element} element */
function styleOf(element) {
  return getComputedStyle(element);
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? shared.shadows.get(element);
}

/**
 * The nodes that are drawn inside an element.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function drawnChildren(element) {
  if (element.localName === "iframe" || element.localName === "frame") {
    const body = loose(element).contentDocument?.body;
    return body ? [body] : [];
  }
  const assigned = element.localName === "slot" ? loose(element).assignedNodes?.() : undefined;
  return assigned?.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * The element that another is drawn inside, within one document.
 * @param {Element} element
 * @returns {Element | null}
 */
function drawnParent(element) {
  return element.assignedSlot ?? element.parentElement ?? loose(element.parentNode)?.host ?? null;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function encloses(outer, inner) {
  while (inner && inner !== outer) inner = drawnParent(inner) ?? inner.ownerDocument.defaultView?.frameElement ?? null;
  return inner === outer;
}

/**
 * Where a document's corner lies in the window.
 * @param {Document} owner
 * @returns {[number, number]}
 */
function cornerOf(owner) {
  const frame = owner === document ? null : owner.defaultView?.frameElement;
  return frame ? cornerWithin(frame) : [0, 0];
}

/**
 * Where the corner of a frame's content lies in the window.
 * @param {Element} frame
 * @returns {[number, number]}
 */
function cornerWithin(frame) {
  const [box, style] = [boxOf(frame), styleOf(frame)];
  return [
    box.left + frame.clientLeft + parseFloat(style.paddingLeft),
    box.top + frame.clientTop + parseFloat(style.paddingTop),
  ];
}

/**
 * An element's bounds in the window.
 * @param {Element} element
 * @returns {DOMRect}
 */
function boxOf(element) {
  const box = element.getBoundingClientRect();
  if (element.ownerDocument === document) return box;
  const [x, y] = cornerOf(element.ownerDocument);
  return new DOMRect(box.x + x, box.y + y, box.width, box.height);
}

/** The documents and shadow roots that are still in use. */
function liveRoots() {
  for (const root of shared.roots) {
    const owner = root.ownerDocument ?? root;
    if (!owner.defaultView) shared.roots.delete(root);
  }
  return [...shared.roots].filter((root) => root.isConnected);
}
