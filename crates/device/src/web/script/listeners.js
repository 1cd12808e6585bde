// Which elements the page listens to, directly or by delegation.

/** @typedef {"click" | "dblclick" | "hover" | "scroll" | "menu" | "key"} Gesture */

/** @type {Map<string, Gesture>} */
const GESTURES = new Map([
  ["click", "click"],
  ["mousedown", "click"],
  ["mouseup", "click"],
  ["pointerdown", "click"],
  ["pointerup", "click"],
  ["tap", "click"],
  ["dblclick", "dblclick"],
  ["mouseenter", "hover"],
  ["mouseover", "hover"],
  ["pointerenter", "hover"],
  ["scroll", "scroll"],
  ["contextmenu", "menu"],
  ["keydown", "key"],
]);
/** Whoever listens to this many kinds of event in one place is a framework that hands them on. */
const DISPATCHER_TYPES = 12;

/** @type {[string, Gesture][]} */
const REACT_PROPS = [
  ["onClick", "click"],
  ["onMouseDown", "click"],
  ["onDoubleClick", "dblclick"],
  ["onMouseEnter", "hover"],
  ["onMouseOver", "hover"],
  ["onContextMenu", "menu"],
  ["onKeyDown", "key"],
];
/** Handlers as properties: the browser's own, Svelte's and Solid's. @type {[string, Gesture][]} */
const HANDLER_PROPS = [
  ["onclick", "click"],
  ["onmousedown", "click"],
  ["ondblclick", "dblclick"],
  ["onmouseenter", "hover"],
  ["onmouseover", "hover"],
  ["onscroll", "scroll"],
  ["oncontextmenu", "menu"],
  ["onkeydown", "key"],
  ["__click", "click"],
  ["__dblclick", "dblclick"],
  ["$$click", "click"],
  ["$$dblclick", "dblclick"],
];

/**
 * @typedef {object} Listening
 * @property {Set<Gesture>} own What is listened to on the element itself, for it or for anything in it.
 * @property {Set<Gesture>} exact What is known to be meant for this element.
 * @property {{gesture: Gesture, selector: string}[]} delegated
 * @property {boolean} dispatches Whether a framework takes all events here, and does not show for whom.
 */

function watchListeners() {
  wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
    const types = shared.listeners.get(self ?? window) ?? new Map();
    shared.listeners.set(self ?? window, types.set(args[0], (types.get(args[0]) ?? new Set()).add(args[1])));
    return native.apply(self, args);
  });
  wrap(EventTarget.prototype, "removeEventListener", (native, self, args) => {
    shared.listeners
      .get(self ?? window)
      ?.get(args[0])
      ?.delete(args[1]);
    return native.apply(self, args);
  });
  wrap(window.IntersectionObserver.prototype, "observe", (native, self, args) => {
    shared.watchesScrolling = true;
    return native.apply(self, args);
  });
}

/**
 * jQuery adds one listener to an element, and keeps the handlers and their selectors to itself.
 * @param {EventTarget} target
 * @param {any} view
 * @param {Listening} found
 * @returns {unknown} That listener.
 */
function readJQuery(target, view, found) {
  const data = (view.jQuery ?? view.$)?._data?.(target);
  /** @type {[string, {selector?: string}[]][]} */
  const events = Object.entries(data?.events ?? {});
  for (const [type, handlers] of events) {
    const gesture = GESTURES.get(type);
    if (!gesture) continue;
    for (const { selector } of handlers) {
      const uses = events.filter(([, others]) => others.some((other) => other.selector === selector));
      if (uses.length >= DISPATCHER_TYPES) found.dispatches ||= !view.Ember;
      else if (selector) found.delegated.push({ gesture, selector: selector.replace(/^\s*>/, "") });
      else found.own.add(gesture);
    }
  }
  return data?.handle;
}

/**
 * @param {Element} element
 * @param {any} view
 * @param {Listening} found
 */
function readEmber(element, view, found) {
  const action = element.getAttribute("data-ember-action");
  const actions = view.Ember.Handlebars?.ActionHelper?.registeredActions ?? view.Ember.ActionManager?.registeredActions;
  const names = action === null ? [] : [actions?.[action] ?? {}].flat().map((known) => known.eventName ?? "click");
  const component = view.Ember.View?.views?.[element.id];
  if (names.includes("click") || component?.click) found.exact.add("click");
  if (names.includes("doubleClick") || component?.doubleClick) found.exact.add("dblclick");
}

/**
 * @param {EventTarget} target
 * @param {Window} view
 * @returns {Listening}
 */
function listeningOf(target, view) {
  /** @type {Listening} */
  const found = { own: new Set(), exact: new Set(), delegated: [], dispatches: false };
  const [types, keys] = [shared.listeners.get(target), target === view ? [] : Object.keys(target)];
  const props = loose(target)[firstOf(keys, (key) => /^__react(Props|EventHandlers)\$/.test(key)) ?? HANDLE];
  for (const [name, gesture] of REACT_PROPS) if (props?.[name]) found.own.add(gesture);
  // React sets an empty `onclick` on its root.
  if (keys.some((key) => /^_+react(Listening|Container|RootContainer)/.test(key))) return found;
  for (const [name, gesture] of HANDLER_PROPS) if (loose(target)[name]) found.own.add(gesture);
  try {
    if (loose(view).Ember && loose(target).localName) readEmber(loose(target), view, found);
    const explained = types && readJQuery(target, view, found);
    const others = [...(types ?? [])].filter(([, listeners]) => [...listeners].some((one) => one !== explained));
    if (others.length >= DISPATCHER_TYPES) found.dispatches ||= others.some(([type]) => type === "dblclick");
    else for (const [type] of others) if (GESTURES.has(type)) found.own.add(loose(GESTURES.get(type)));
  } catch {
    // Another library under one of those names.
  }
  return found;
}
