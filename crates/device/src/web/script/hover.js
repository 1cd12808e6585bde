// What style sheets show only under the mouse.

/** @typedef {"display" | "visibility" | "opacity"} Hiding */

/**
 * A rule that shows the elements `shown` while the mouse is over one of `host`.
 * @typedef {{shown: string, host: string, undoes: Hiding[]}} Reveal
 */

/** @type {WeakMap<CSSStyleSheet, {count: number, reveals: Reveal[]}>} */
const revealsBySheet = new WeakMap();

/**
 * @param {CSSRuleList} rules
 * @param {string} outer The selector of the rule that these are nested in.
 * @returns {Generator<Reveal>}
 */
function* revealsIn(rules, outer) {
  for (const rule of rules) {
    const { selectorText, style, cssRules, media, styleSheet } = loose(rule);
    if (media?.mediaText && !matchMedia(media.mediaText).matches) continue;
    if (styleSheet) yield* revealsOfSheet(styleSheet);
    const selectors = selectorText?.replaceAll("&", outer.includes(",") ? `:is(${outer})` : outer) ?? outer;
    if (cssRules?.length) yield* revealsIn(cssRules, selectors);
    if (!style || !selectors.includes(":hover")) continue;
    /** @type {Hiding[]} */
    const undoes = [];
    if (style.display && style.display !== "none") undoes.push("display");
    if (style.visibility === "visible") undoes.push("visibility");
    if (style.opacity && Number(style.opacity) !== 0) undoes.push("opacity");
    for (const selector of undoes.length ? selectors.split(/,(?![^(]*\))/) : []) {
      const hover = /(?<!\\):hover/g;
      if (!hover.test(selector) || selector.includes(":not(:hover")) continue;
      const shown = selector.replace(hover, ":is(*)");
      const before = selector.split(hover)[0] ?? "";
      yield { shown, host: before.includes("(") ? "*" : `${before}:is(*)`, undoes };
    }
  }
}

/**
 * @param {CSSStyleSheet} sheet
 * @returns {Reveal[]}
 */
function revealsOfSheet(sheet) {
  try {
    const [known, count] = [revealsBySheet.get(sheet), sheet.cssRules.length];
    if (known?.count === count) return known.reveals;
    const reveals = [...revealsIn(sheet.cssRules, "")];
    revealsBySheet.set(sheet, { count, reveals });
    return reveals;
  } catch {
    // The rules of a sheet from another origin cannot be read.
    return [];
  }
}

/**
 * The element to put the mouse on, so that a style sheet shows one that is hidden in these ways.
 * @param {Element} element
 * @param {Hiding[]} hidings
 * @returns {Element | undefined}
 */
function hoverHost(element, hidings) {
  if (element.hasAttribute("hidden") || hidings.some((hiding) => loose(element).style?.[hiding])) return undefined;
  const root = loose(element.getRootNode());
  const all = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(revealsOfSheet);
  const reveals = all.filter(({ shown }) => matches(element, shown));
  if (!hidings.every((hiding) => reveals.some(({ undoes }) => undoes.includes(hiding)))) return undefined;
  const isHost = (/** @type {Element} */ other) => reveals.some(({ host }) => matches(other, host));
  if (hidings.join() === "opacity" && isHost(element)) return element;
  for (let at = /** @type {Element | null} */ (element); at; at = drawnParent(at)) {
    if (at !== element && isHost(at)) return at;
    for (let before = at.previousElementSibling; before; before = before.previousElementSibling) {
      if (reveals.some(({ shown }) => /[+~]/.test(shown)) && isHost(before)) return before;
    }
  }
  return undefined;
}
