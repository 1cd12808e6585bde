// The files of this folder are joined into one function, which runs in every frame before the page's own scripts.

// Old libraries replace these with versions of their own, and pages use their names for other things.
const { Map, Set, WeakMap, WeakSet, Promise, URL, MutationObserver, Node, Event, getComputedStyle } = window;
const { navigation } = loose(window);
const stringify = JSON.stringify;
const now = performance.now.bind(performance);
const later = window.setTimeout.bind(window);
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

const HANDLE = Symbol.for("tracelode");

/**
 * What the frames of one origin know together.
 * @typedef {object} Shared
 * @property {WeakMap<EventTarget, Map<string, Set<unknown>>>} listeners By type of event.
 * @property {Set<Task>} tasks
 * @property {Map<string, number>} active When each kind of work last happened.
 * @property {Set<Document | ShadowRoot>} roots
 * @property {number} logged Messages since the last observation.
 * @property {boolean} watchesScrolling
 */

/** @type {Shared} */
const shared = sharedByParent() ?? {
  listeners: new WeakMap(),
  tasks: new Set(),
  active: new Map(),
  roots: new Set(),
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
  return assigned?.length ? assigned : (element.shadowRoot ?? element).childNodes;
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
  if (!frame) return [0, 0];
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
