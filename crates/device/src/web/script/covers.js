// What lies over a part of the page and takes its clicks, such as the backdrop of a modal.

/** A smaller layer is a menu or a tip, which the page goes on under. */
const MIN_COVER_SHARE = 0.25;
const PROBES = [0.1, 0.5, 0.9];

/**
 * @typedef {object} Cover
 * @property {Element} element
 * @property {DOMRect} box In its own document.
 * @property {boolean} isTotal Whether no scrolling brings anything out from under it.
 * @property {boolean} isOver Whether it is known to lie over the element at hand.
 */

/**
 * The elements at a point of a document, from the top, with those in shadow roots.
 * @param {Document | ShadowRoot} root
 * @param {number} x
 * @param {number} y
 * @returns {Element[]}
 */
function stackAt(root, x, y) {
  const own = root.elementsFromPoint(x, y).filter((element) => element.getRootNode() === root);
  return own.flatMap((element) => {
    const shadow = shadowOf(element);
    return shadow ? [...stackAt(shadow, x, y), element] : [element];
  });
}

/**
 * The large layers that the mouse would meet before something else.
 * @param {Document} owner
 * @returns {Cover[]}
 */
function coversOf(owner) {
  const { innerWidth: width, innerHeight: height } = owner.defaultView ?? window;
  const modal = [...shared.roots].flatMap((root) =>
    (root.ownerDocument ?? root) === owner ? allIn(root, ":modal") : [],
  );
  const top = modal.at(-1);
  if (top) return [{ element: top, box: new DOMRect(0, 0, width, height), isTotal: true, isOver: true }];
  const scrolls = (owner.scrollingElement?.scrollHeight ?? 0) > height + 1;
  /** @type {Map<Element, Cover>} */
  const covers = new Map();
  for (const stack of PROBES.flatMap((x) => PROBES.map((y) => stackAt(owner, x * width, y * height)))) {
    for (const [depth, element] of stack.entries()) {
      const { position } = styleOf(element);
      if (covers.has(element) || (position !== "fixed" && position !== "absolute")) continue;
      const box = element.getBoundingClientRect();
      const seen = cut(box, new DOMRect(0, 0, width, height));
      const isTotal = position === "fixed" && seen.width >= width - 2 && seen.height >= height - 2;
      const isLarge =
        seen.width * seen.height >= MIN_COVER_SHARE * width * height && !(position === "fixed" && scrolls);
      const hidesAny = () => stack.slice(depth + 1).some((under) => !encloses(under, element));
      if (isTotal || (isLarge && hidesAny())) covers.set(element, { element, box, isTotal, isOver: false });
    }
  }
  return [...covers.values()];
}

/**
 * The covers that may lie over an element and what is in it, and whether one does lie over the element itself.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Cover[]} outer Those of its parent.
 */
function underCovers(element, style, outer) {
  const box = element.getBoundingClientRect();
  const { innerWidth: width, innerHeight: height } = element.ownerDocument.defaultView ?? window;
  const seen = cut(box, new DOMRect(0, 0, width, height));
  const isLayer = style.position !== "static" || style.zIndex !== "auto";
  /** @type {Element[] | undefined} */
  let stack;
  let isCovered = false;
  const covers = outer.flatMap((cover) => {
    if (element === cover.element) return [];
    const within = cut(box, cover.box);
    const isWithin = cover.isTotal || (within.width >= box.width - 2 && within.height >= box.height - 2);
    if (!isWithin) return [cover];
    if (encloses(element, cover.element)) return [cover];
    let { isOver } = cover;
    if ((isLayer || !isOver) && seen.width && seen.height) {
      stack ??= stackAt(element.ownerDocument, seen.x + seen.width / 2, seen.y + seen.height / 2);
      const [own, its] = [stack.indexOf(element), stack.indexOf(cover.element)];
      if (own >= 0 && (own < its || its < 0)) return [];
      isOver = own >= 0;
    }
    isCovered ||= isOver || cover.isTotal;
    return [{ ...cover, isOver }];
  });
  return { covers, isCovered };
}
