// Whether an element can be seen: not hidden, not cut off, and not behind a modal.

/** What a script may show while the mouse is over a row. */
const TOOL = "button, a, :has(> button, > a):not(:has(input, textarea))";
const MENU = "[role=menu], [role^=menuitem], :has(> [role^=menuitem])";
const OPENER = "[aria-haspopup], [aria-expanded]:not([role=row], [role=treeitem])";

/**
 * What an element's ancestors mean for whether it is seen.
 * @typedef {object} Sight
 * @property {Element[]} hosts What the mouse must be moved over, in order, to show it.
 * @property {DOMRect | null} standIn The bounds to give it while it has none.
 * @property {boolean} unveiled Whether hovering makes an invisible ancestor visible.
 * @property {DOMRect | null} clip
 * @property {DOMRect | null} absoluteClip The clip of what is positioned absolutely.
 * @property {Cover[]} covers
 * @property {boolean} isCovered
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
  if ((box.width <= 1 || box.height <= 1) && style.overflow !== "visible" && style.display !== "inline") return true;
  if (!box.width || !box.height) return false;
  const left = cut(box, clip);
  if (!left.width || !left.height) return true;
  if (style.position === "fixed")
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return !scrolled && ((box.right <= 0 && box.right + scrollX <= 0) || (box.bottom <= 0 && box.bottom + scrollY <= 0));
}

/**
 * All that scrolling can show. Nothing before the start of the content, unless that is at the other end.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
function scrollArea(element, style, box) {
  const isReversed =
    style.direction === "rtl" || /reverse/.test(style.flexFlow) || style.writingMode !== "horizontal-tb";
  if (isReversed || style.transform !== "none" || matches(element, "iframe, body")) return null;
  return new DOMRect(box.x - element.scrollLeft, box.y - element.scrollTop, Infinity, Infinity);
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
    // A menu waits for a click as often as for the mouse, so it counts only once it is open.
    const isTool = hovered && matches(element, TOOL) && !matches(element, MENU) && !matches(hovered, OPENER);
    const host = hoverHost(element, hidings) ?? (isTool ? hovered : undefined);
    if (!host) return null;
    sight.hosts = [...outer.hosts, host];
    sight.unveiled ||= hidings.includes("visibility");
    if (hidings.includes("display")) sight.standIn ??= boxOf(host);
  }
  if (sight.standIn) return { sight, box: sight.standIn };
  if (outer.covers.length) Object.assign(sight, underCovers(element, style, outer.covers));

  const position = style.position;
  const clip = position === "fixed" ? null : position === "absolute" ? outer.absoluteClip : outer.clip;
  const box = boxOf(element);
  const isAway = isOutOfSight(box, style, clip, outer.scrolled);
  if (label && (isAway || hidings.length || !box.width)) return { sight, box: boxOf(label) };
  if (isAway && element !== element.ownerDocument.body) return null;

  const { overflow } = style;
  const scrolls = /auto|scroll/.test(overflow) || element.localName === "iframe";
  const clips = /^(hidden|clip)$/.test(overflow) && !matches(element, "body") && style.display !== "inline";
  sight.clip = scrolls ? scrollArea(element, style, box) : clips ? cut(box, clip) : clip;
  sight.scrolled ||= scrolls;
  if (scrolls) sight.absoluteClip = null;
  if (sight.absoluteClip !== sight.clip && (position !== "static" || style.transform !== "none"))
    sight.absoluteClip = sight.clip;
  if (element === element.ownerDocument.body) sight.covers = coversOf(element.ownerDocument);
  return { sight, box };
}
