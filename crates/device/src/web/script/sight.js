// Whether an element can be seen: not hidden, not cut off, and not behind a modal.

/**
 * What an element's ancestors mean for whether it is seen.
 * @typedef {object} Sight
 * @property {Element[]} hosts What the mouse must be moved over, in order, to show it.
 * @property {DOMRect | null} standIn The bounds to give it while it has none.
 * @property {boolean} unveiled Whether hovering makes an invisible ancestor visible.
 * @property {DOMRect | null} clip
 * @property {DOMRect | null} absoluteClip The clip of what is positioned absolutely.
 * @property {Element | null} veil The modal, or its backdrop, that it lies behind.
 * @property {boolean} scrolled Whether scrolling an ancestor can move it.
 */

/** @param {Element} element */
function isToggle(element) {
  return matches(element, "input[type=checkbox], input[type=radio]");
}

/**
 * The labels that can be clicked in place of a checkbox.
 * @param {Element} element
 * @returns {Element[]}
 */
function shownLabels(element) {
  const labels = isToggle(element) ? [...loose(element).labels] : [];
  return labels.filter((label) => label.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
}

/**
 * The modal dialog of a document, or else the topmost element that covers all of it.
 * @param {Document} owner
 * @returns {Element | null}
 */
function veilOf(owner) {
  const modal = allIn(owner, "dialog:modal").at(-1);
  if (modal) return modal;
  const { innerWidth: width, innerHeight: height } = owner.defaultView ?? window;
  const covers = (/** @type {Element} */ element) => {
    const box = element.getBoundingClientRect();
    const isLarge = box.width >= 0.95 * width && box.height >= 0.95 * height;
    return isLarge && /fixed|absolute/.test(styleOf(element).position);
  };
  return firstOf(stackAt(owner, width / 2, height / 2), covers) ?? null;
}

/**
 * The elements at a point of a document, from the top, with those in shadow roots.
 * @param {Document | ShadowRoot} root
 * @param {number} x
 * @param {number} y
 * @returns {Element[]}
 */
function stackAt(root, x, y) {
  const own = root.elementsFromPoint(x, y).filter((element) => element.getRootNode() === root);
  return own.flatMap((element) => (element.shadowRoot ? [...stackAt(element.shadowRoot, x, y), element] : [element]));
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Element} veil
 */
function isAbove(element, style, veil) {
  if (element === veil) return true;
  if (style.position === "static" && style.zIndex === "auto") return false;
  const box = element.getBoundingClientRect();
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const stack = stackAt(element.ownerDocument, box.left + box.width / 2, y);
  return stack.includes(element) && stack.indexOf(element) < stack.indexOf(veil);
}

/**
 * @param {DOMRect} box
 * @param {DOMRect | null} clip
 */
function cut(box, clip) {
  if (!clip) return box;
  const [left, top] = [Math.max(box.left, clip.left), Math.max(box.top, clip.top)];
  return new DOMRect(
    left,
    top,
    Math.max(Math.min(box.right, clip.right) - left, 0),
    Math.max(Math.min(box.bottom, clip.bottom) - top, 0),
  );
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Sight} outer
 */
function hidingsOf(element, style, outer) {
  /** @type {Hiding[]} */
  const hidings = [];
  if (style.display === "none") hidings.push("display");
  if (style.visibility !== "visible" && !outer.unveiled) hidings.push("visibility");
  // A transparent checkbox lies over the picture that stands for it.
  if (style.opacity === "0" && !isToggle(element)) hidings.push("opacity");
  return hidings;
}

/**
 * Whether an element was put where nobody sees it, as for screen readers or until it slides in.
 * @param {DOMRect} box
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect | null} clip
 * @param {boolean} scrolled
 */
function isOutOfSight(box, style, clip, scrolled) {
  if (style.overflow !== "visible" && style.display !== "inline" && (box.width <= 1 || box.height <= 1)) return true;
  if (!box.width || !box.height) return false;
  const left = cut(box, clip);
  if (!left.width || !left.height) return true;
  if (style.position === "fixed")
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return !scrolled && (box.right + scrollX <= 0 || box.bottom + scrollY <= 0);
}

/**
 * How an element and what is in it are seen, or null if they are not.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Sight} outer
 * @param {Element | null} hovered The nearest ancestor whose script waits for the mouse.
 * @returns {{sight: Sight, box: DOMRect} | null}
 */
function look(element, style, outer, hovered) {
  const sight = { ...outer };
  const hidings = hidingsOf(element, style, outer);
  const label = shownLabels(element)[0];
  if (hidings.length && !label) {
    const isTool = hovered && matches(element, "button, a, :has(> button, > a):not(:has(input, textarea))");
    const host = hoverHost(element, hidings) ?? (isTool ? hovered : undefined);
    if (!host) return null;
    sight.hosts = [...outer.hosts, host];
    sight.unveiled ||= hidings.includes("visibility");
    if (hidings.includes("display")) sight.standIn ??= boxOf(host);
  }
  if (sight.standIn) return { sight, box: sight.standIn };

  const position = style.position;
  const clip = position === "fixed" ? null : position === "absolute" ? outer.absoluteClip : outer.clip;
  const box = boxOf(element);
  const isAway = isOutOfSight(box, style, clip, outer.scrolled);
  if (label && (isAway || hidings.length || !box.width)) return { sight, box: boxOf(label) };
  if (isAway && element !== element.ownerDocument.body) return null;

  const scrolls = /auto|scroll/.test(style.overflow) || element.localName === "iframe";
  const clips = /^(hidden|clip)$/.test(style.overflow) && !matches(element, "body") && style.display !== "inline";
  sight.clip = scrolls ? null : clips ? cut(box, clip) : clip;
  sight.scrolled ||= scrolls;
  if (position !== "static" || style.transform !== "none" || scrolls) sight.absoluteClip = sight.clip;
  if (element === element.ownerDocument.body) sight.veil ??= veilOf(element.ownerDocument);
  if (sight.veil && isAbove(element, style, sight.veil)) sight.veil = null;
  return { sight, box };
}
