// What helps the explorer and is no part of a screen: where a control leads, and what a field takes. See `hints.rs`.

/** @param {string} colour As `getComputedStyle` gives it. */
const isRed = remembered((colour) => {
  const [red = 0, green = 0, blue = 0] = colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [];
  return red > 120 && red > 1.8 * green && red > 1.6 * blue;
});

const namesError = remembered((names) => mentions(names, WORDS.error));

/**
 * Such a class tells a state, so it is not in the widget's name.
 * @param {Element} element
 */
function hasErrorClass(element) {
  const holder = element.parentElement?.childElementCount === 1 ? element.parentElement : null;
  return [element, holder].some((it) => namesError(it?.getAttribute("class") ?? ""));
}

/** @param {Element} element */
function constraintsOf(element) {
  const { type, placeholder, pattern, accept, min, max, step, minLength, maxLength, multiple } = loose(element);
  const texts = Object.entries({ type, placeholder, pattern, accept, min, max });
  return {
    ...Object.fromEntries(
      texts.flatMap(([key, text]) => (typeof text === "string" && text ? [[key, text.toWellFormed()]] : [])),
    ),
    step: Number(step) > 0 ? Number(step) : undefined,
    min_length: minLength > 0 ? Math.floor(minLength) : undefined,
    max_length: maxLength >= 0 ? Math.floor(maxLength) : undefined,
    is_required: matches(element, "[required], [aria-required=true]"),
    is_multiple: multiple === true,
  };
}

/**
 * @param {Widget} widget
 * @param {CSSStyleDeclaration} style
 * @param {boolean} hearsHover
 * @returns {object | null}
 */
function hintOf({ element, kind, flags, text }, style, hearsHover) {
  if (flags & FLAG.editable || kind === "select") return constraintsOf(element);
  if (element.localName === "option") return loose(element).value === "" ? { is_blank: true } : null;
  if (!(flags & FLAG.clickable))
    return hearsHover
      ? { hears_hover: true }
      : text && (isRed(style.color) || hasErrorClass(element))
        ? { is_red: true }
        : null;
  const { form, type } = loose(element);
  const submits = (type === "submit" || type === "image") && form?.nodeType === Node.ELEMENT_NODE;
  const address = submits
    ? (element.getAttribute("formaction") ?? form.getAttribute("action"))
    : element.getAttribute("href");
  const url = address && address !== "#" ? URL.parse(address, element.baseURI) : null;
  const hint = { url: url?.protocol.startsWith("http") ? url.href : undefined, submits, hears_hover: hearsHover };
  return hint.url || submits || hearsHover ? hint : null;
}

/** The browser shows why it refused a form in a bubble, which is not in the DOM. */
function watchRefusals() {
  listen(window, "invalid", ({ target }) => (shared.refused ??= target));
  for (const type of ["pointerdown", "keydown", "input"]) listen(window, type, () => (shared.refused = null));
}

/**
 * That bubble, if it is at this widget.
 * @param {Widget} widget
 * @returns {Widget[]}
 */
function bubbleAt(widget) {
  const { element } = widget;
  if (element !== shared.refused || !matches(element, ":focus:invalid")) return [];
  const [text, flags] = [loose(element).validationMessage, FLAG.visible | FLAG.enabled | FLAG.invalid];
  return [{ ...widget, kind: "alert", name: "", text, description: "", flags, children: [], hint: null, run: "" }];
}
