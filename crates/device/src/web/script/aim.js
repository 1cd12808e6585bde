// Readies a widget for an input: brings it into view, and finds where to click or gives it the focus.

/** @typedef {[number, number]} Point */
/** @typedef {{at: Point} | {hover: Point} | {refused: string} | "ready" | "done" | "upload"} Aim As in `input.rs`. */

/** Parts of the width and height, from the middle outwards. */
const SPOTS = [0.5, 0.25, 0.75, 0.05, 0.95];
const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button]";

/**
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let hit = stackAt(document, x, y)[0];
  while (loose(hit)?.contentDocument) {
    const [left, top] = cornerOf(loose(hit).contentDocument);
    hit = stackAt(loose(hit).contentDocument, x - left, y - top)[0];
  }
  return hit ?? null;
}

/**
 * A point where the mouse meets an element, and no other control inside it.
 * @param {Element} element
 * @param {boolean} anywhere Whether a control inside it will do.
 * @returns {Point | undefined}
 */
function pointOn(element, anywhere) {
  const [left, top] = cornerOf(element.ownerDocument);
  for (const { x, y, width, height } of element.getClientRects()) {
    const box = cut(new DOMRect(x + left, y + top, width, height), new DOMRect(0, 0, innerWidth, innerHeight));
    for (const down of box.width && box.height ? SPOTS : []) {
      for (const across of SPOTS) {
        const point = /** @type {Point} */ ([box.x + across * box.width, box.y + down * box.height].map(Math.floor));
        const hit = elementAt(...point);
        const control = hit?.closest(CONTROLS);
        const isOther =
          control && control !== element && control !== loose(element).control && element.contains(control);
        if (encloses(element, hit) && (anywhere || !isOther)) return point;
      }
    }
  }
  return undefined;
}

/**
 * @param {Element} element
 * @param {boolean} anywhere
 */
function reach(element, anywhere) {
  const point = pointOn(element, anywhere);
  if (point) return point;
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return pointOn(element, anywhere);
}

/**
 * A person clicks on what they see, even if something unseen takes the click.
 * @param {Element} element
 * @returns {Point | undefined}
 */
function pointUnderGlass(element) {
  const box = boxOf(element);
  const point = /** @type {Point} */ ([box.x + box.width / 2, box.y + box.height / 2].map(Math.floor));
  const stack = stackAt(document, ...point);
  const over = stack.slice(
    0,
    Math.max(
      stack.findIndex((other) => encloses(element, other)),
      0,
    ),
  );
  const isGlass = (/** @type {Element} */ other) =>
    styleOf(other).backgroundColor === "rgba(0, 0, 0, 0)" && !other.closest(`${CONTROLS}, iframe, [onclick]`);
  return over.length && over.every(isGlass) ? point : undefined;
}

/**
 * @param {Widget} widget
 * @param {boolean} anywhere
 * @returns {Aim}
 */
function aimMouse({ element }, anywhere) {
  for (const target of [element, ...shownLabels(element)]) {
    const at = reach(target, anywhere);
    if (at) return { at };
  }
  // What holds nothing but a control is clicked through that.
  const at = pointOn(element, true) ?? pointUnderGlass(element);
  return at ? { at } : { refused: "the widget is covered or hidden" };
}

/**
 * It waits until we have answered, as a handler may open a dialog.
 * @param {Element} element
 */
function announceChange(element) {
  const task = beginRequest("announcement");
  later(() => {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    task.end();
  });
}

/**
 * The list of a `select` is drawn outside the page, where no input reaches.
 * @param {HTMLOptionElement} option
 * @param {HTMLSelectElement} select
 * @returns {Aim}
 */
function choose(option, select) {
  select.focus();
  if (select.multiple || !option.selected) {
    option.selected = !option.selected;
    announceChange(select);
  }
  return "done";
}

/**
 * Dates, colours and sliders are not typed as they are written.
 * @param {HTMLInputElement} input
 * @param {string} text
 * @returns {Aim}
 */
function pick(input, text) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = text;
  if (trial.value !== text) return { refused: `a field of type ${input.type} does not take this text` };
  // React watches the element's own property, and ignores the event if that was set.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set?.call(input, text);
  announceChange(input);
  return "done";
}

/**
 * @param {Element} element
 * @param {string | null} text What will replace its content.
 * @returns {Aim}
 */
function aimKeys(element, text) {
  const field = loose(element);
  if (text !== null && (!isField(element) || field.readOnly)) return { refused: "the widget takes no text" };
  if (text !== null && field.type === "file") return "upload";
  field.focus();
  if (loose(element.getRootNode()).activeElement !== element) return { refused: "the widget does not take the focus" };
  if (text === null) return "ready";
  if (/^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) return pick(field, text);
  if (field.select) field.select();
  else element.ownerDocument.getSelection()?.selectAllChildren(element);
  return "ready";
}

/**
 * @param {Widget | undefined} widget
 * @param {"click" | "point" | "keys"} purpose
 * @param {number} hovered How many of its hosts the mouse has been moved over.
 * @param {string | null} text
 * @returns {Aim}
 */
function aim(widget, purpose, hovered, text) {
  if (!widget?.element.isConnected) return { refused: "the widget is gone" };
  const [{ element }, host] = [widget, widget.hosts[hovered]];
  if (host) {
    const hover = reach(host, true);
    return hover ? { hover } : { refused: "what shows the widget is covered or hidden" };
  }
  // What the mouse has brought up may still be on its way in.
  if (hovered) currentWork(0);
  if (purpose === "keys") return aimKeys(element, text);
  const select = element.closest("select");
  if (!select || purpose !== "click") return aimMouse(widget, purpose === "point");
  if (element === select) {
    select.focus();
    return "done";
  }
  const isChoice = element.localName === "option" && !matches(element, ":disabled") && !select.disabled;
  return isChoice ? choose(loose(element), select) : { refused: "only an enabled option of a select can be clicked" };
}
