// What a person does in the page, as the events that a device could send.

/** A click is kept back for so long, since a second one would make it a double click. */
const DOUBLE_CLICK_MS = 500;
const LONG_PRESS_MS = 700;
/** Where events wait while one page gives way to the next. */
const WITNESS_KEY = "tracelode-witness";

/**
 * @typedef {object} Witnessed
 * @property {string} kind
 * @property {number | null} target
 * @property {string} [text]
 * @property {string} [detail]
 * @property {ReturnType<typeof snapshotOf>} screen What it went to.
 */

/**
 * @param {string} kind
 * @param {Event} [event]
 * @returns {Witnessed}
 */
function witnessed(kind, event) {
  const read = readTree();
  const places = (event?.composedPath() ?? []).map((node) =>
    read.tree.findIndex(({ widget }) => widget.element === node),
  );
  return { kind, target: firstOf(places, (place) => place >= 0) ?? null, screen: snapshotOf(read, []) };
}

/** @param {KeyboardEvent | MouseEvent} event */
function heldIn({ ctrlKey, metaKey, altKey, shiftKey }) {
  return ["CTRL", "META", "ALT", "SHIFT"].filter((_, nth) => [ctrlKey, metaKey, altKey, shiftKey][nth]);
}

/** Starts to listen, and gives the function that hands over what was seen. */
function witness() {
  /** @type {Witnessed[]} */
  const events = [];
  /** @type {{event: Witnessed, field: Element} | null} */
  let typing = null;
  /** @type {Witnessed | null} */
  let press = null;
  let [pressedAt, clickedAt] = [0, -Infinity];
  const endTyping = () => {
    if (typing) events.push(typing.event);
    typing = null;
  };
  const on = (/** @type {string} */ type, /** @type {(event: any) => void} */ listener) =>
    listen(window, type, (event) => event.isTrusted && listener(event));

  on("pointerdown", (event) => {
    endTyping();
    [press, pressedAt] = [event.button === 0 ? witnessed("touch", event) : null, now()];
    if (press) press.detail = heldIn(event)[0];
  });
  on("contextmenu", (event) => events.push(witnessed("right_click", event)));
  // The list of a `select` is drawn outside the page, so only the choice is seen.
  on("change", ({ target }) => {
    if (target.localName !== "select" || target.multiple) return;
    events.push(witnessed("touch", loose({ composedPath: () => [...target.selectedOptions] })));
  });
  on("click", (event) => {
    // A label passes its click on to its control, with no press of its own.
    if (!press) return;
    const last = events.at(-1);
    if (event.detail === 2 && last?.kind === "touch") last.kind = "double_touch";
    else events.push({ ...press, kind: now() - pressedAt > LONG_PRESS_MS ? "long_touch" : "touch" });
    [press, clickedAt] = [null, now()];
  });
  on("beforeinput", (event) => {
    const [field] = event.composedPath();
    if (typing?.field === field || (event.inputType === "insertLineBreak" && field.localName === "input")) return;
    endTyping();
    typing = { event: { ...witnessed("set_text", event), text: valueOf(field) }, field };
  });
  // The page may empty the field before the typing is known to be over.
  on("input", () => typing && (typing.event.text = valueOf(typing.field)?.toWellFormed()));
  on("keydown", (event) => {
    const isLineBreak = event.key === "Enter" && event.composedPath()[0].localName === "textarea";
    // What a shortcut does in a field shows in its text.
    const isShortcut = (event.ctrlKey || event.metaKey) && event.key?.length === 1 && !isField(event.composedPath()[0]);
    if (!(isShortcut || ["Enter", "Escape"].includes(event.key)) || isLineBreak || event.isComposing) return;
    endTyping();
    events.push({ ...witnessed("key", event), detail: [...heldIn(event), event.key.toUpperCase()].join("+") });
  });
  if (navigation) {
    listen(navigation, "navigate", (event) => {
      const isBack = event.navigationType === "traverse" && event.destination.index < navigation.currentEntry.index;
      if (!isBack || !event.userInitiated) return;
      endTyping();
      events.push({ ...witnessed("key"), detail: "BACK" });
    });
  }
  // A blank page and an error page have no storage.
  if (location.origin !== "null") {
    listen(window, "pagehide", () => {
      endTyping();
      sessionStorage.setItem(WITNESS_KEY, stringify({ events, launch: witnessed("launch") }));
    });
    const kept = JSON.parse(sessionStorage.getItem(WITNESS_KEY) ?? "null");
    sessionStorage.removeItem(WITNESS_KEY);
    events.push(...(kept?.events ?? []));
    if (kept && navigation?.activation?.navigationType === "reload") events.push(kept.launch);
  }

  return (/** @type {boolean} */ isLast) => {
    if (isLast) endTyping();
    const mayBeDoubled = !isLast && events.at(-1)?.kind === "touch" && now() - clickedAt < DOUBLE_CLICK_MS;
    return { events: events.splice(0, events.length - Number(mayBeDoubled)), screen: snapshotOf(readTree(), []) };
  };
}
