// What a widget says, the state that it is in, and what can be done to it.

/** The bits of `Flags` in `trace/layout.rs`. */
const FLAG = {
  visible: 1,
  enabled: 2,
  clickable: 4,
  scrollable: 16,
  checkable: 32,
  editable: 64,
  checked: 128,
  selected: 256,
  focused: 512,
  password: 1024,
  doubleClickable: 2048,
  contextClickable: 4096,
  draggable: 8192,
  expanded: 16384,
  invalid: 32768,
};
const ACTIONS = FLAG.clickable | FLAG.scrollable | FLAG.checkable | FLAG.editable | FLAG.doubleClickable;
/** Those that may be meant for anything inside. */
const WIDE_ACTIONS = FLAG.contextClickable | FLAG.draggable;

const MAX_ICON_SIZE = 100;

// Roles of the accessibility tree.
const CHECKABLE = wordSet("checkbox radio switch menuitemcheckbox menuitemradio");
const CLICKABLE = wordSet("button link tab menuitem option treeitem combobox slider spinbutton");
const SELECTED = `option:checked, [aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false], [aria-current=""])`;
const namesSelected = remembered((names) =>
  names.split(/\s+/).some((name) => WORDS.selected.includes(name.split(/[-_]/).at(-1) ?? "")),
);

/**
 * Where entries are named after their captions, as filters may be, the class of "Active" tells no state.
 * @param {Element} element
 */
function hasSelectedClass(element) {
  if (!namesSelected(element.getAttribute("class") ?? "")) return false;
  const caption = (/** @type {Element} */ entry) => squeeze(entry.textContent).toLowerCase();
  const isNamed = (/** @type {Element} */ entry) => entry.classList.contains(caption(entry));
  const group = isNamed(element) ? (element.parentElement?.closest("ul, ol, nav") ?? element.parentElement) : null;
  const entries = [...(group?.getElementsByTagName(element.localName) ?? [])];
  if (entries.filter(isNamed).length < 2) return true;
  return [...element.classList].some((name) => name !== caption(element) && namesSelected(name));
}

const namesDisabled = remembered((names) =>
  names
    .split(/\s+/)
    .some((name) => WORDS.disabled.some((word) => name === word || (word.includes("-") && name.endsWith(`-${word}`)))),
);

/**
 * A link has no attribute for that, so it or its item gets a class.
 * @param {Element} element
 */
function looksDisabled(element) {
  if (element.localName !== "a" && element.localName !== "button") return false;
  const item = element.parentElement?.localName === "li" ? element.parentElement : null;
  return [element, item].some((it) => namesDisabled(it?.getAttribute("class") ?? ""));
}

/** @param {Element} element */
function isField(element) {
  if (element.localName === "input") return !/^(checkbox|radio|button|submit|reset|image)$/.test(loose(element).type);
  return (
    element.localName === "textarea" ||
    (loose(element).isContentEditable && !loose(element.parentElement)?.isContentEditable)
  );
}

/**
 * Whether an element is a link that would leave the app, or save a file.
 * @param {Element} element
 */
function leadsAway(element) {
  if (!matches(element, "a[href], area[href]")) return false;
  const target = URL.parse(element.getAttribute("href") ?? "", element.baseURI);
  return element.hasAttribute("download") || (target?.protocol !== "javascript:" && target?.origin !== location.origin);
}

/**
 * What an element's tag, role and attributes say.
 * @param {Element} element
 * @param {string} role
 */
function declaredFlags(element, role) {
  const { checked, readOnly, type } = loose(element);
  let flags = FLAG.visible;
  if (!matches(element, ":disabled, [aria-disabled=true], [aria-disabled=true] *") && !looksDisabled(element))
    flags |= FLAG.enabled;
  if (CHECKABLE.has(role) || isToggle(element)) {
    flags |= FLAG.checkable | FLAG.clickable;
    if (isToggle(element) ? checked : element.getAttribute("aria-checked") === "true") flags |= FLAG.checked;
  } else if (isField(element)) {
    // One that cannot be typed into mostly opens a picker.
    flags |= readOnly ? FLAG.clickable : FLAG.editable;
    if (role === "combobox" && !element.hasAttribute("list")) flags |= FLAG.clickable;
    if (type === "password") flags |= FLAG.password;
  } else if (
    CLICKABLE.has(role) ||
    matches(element, 'button, input, select, option, summary, a[href], a[tabindex="0"]')
  ) {
    if (!leadsAway(element)) flags |= FLAG.clickable;
  }
  if (matches(element, SELECTED) || hasSelectedClass(element)) flags |= FLAG.selected;
  if (matches(element, "[aria-expanded=true], details[open] > summary")) flags |= FLAG.expanded;
  if (flags & ACTIONS && matches(element, "[aria-invalid=true], :user-invalid")) flags |= FLAG.invalid;
  // Focus elsewhere only tells what was clicked last.
  if (flags & FLAG.editable && loose(element.getRootNode()).activeElement === element) flags |= FLAG.focused;
  return flags;
}

/**
 * Whether a click on an element, if it does anything, does what another widget offers or what must not be done.
 * @param {Element} element
 */
function takesNoClick(element) {
  return (
    isField(element) ||
    leadsAway(element) ||
    matches(element, "body, select, [type=file]") ||
    (element.localName === "label" && !!loose(element).control)
  );
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function overflows(element, style) {
  if (!/auto|scroll/.test(style.overflow)) return false;
  const [down, across] = [element.scrollHeight - element.clientHeight, element.scrollWidth - element.clientWidth];
  return (/auto|scroll/.test(style.overflowY) && down > 1) || (/auto|scroll/.test(style.overflowX) && across > 1);
}

/**
 * The text of an element that does not show its child nodes.
 * @param {Element} element
 * @returns {string | undefined}
 */
function valueOf(element) {
  const { value, type, selectedOptions, label } = loose(element);
  if (element.localName === "select") return [...selectedOptions].map((option) => option.label).join(", ");
  if (element.localName === "option") return label;
  if (type === "file") return [...(loose(element).files ?? [])].map((file) => file.name).join(", ");
  if (element.localName === "input") return /^(checkbox|radio|image)$/.test(type) ? "" : value;
  if (element.localName === "textarea") return value;
  if (isField(element)) return loose(element).innerText.replace(/\n$/, "");
  // A small drawing is an icon, and a large one may be a chart or an editor with controls of its own.
  if (element.localName === "svg") return element.getBoundingClientRect().height > MAX_ICON_SIZE ? undefined : "";
  return matches(element, "canvas, video, audio, object, progress, meter") ? "" : undefined;
}

/**
 * Its accessible name, unless that only repeats its text. Where the accessibility tree has none, the DOM may.
 * @param {Widget} widget
 * @param {string} text All that it shows.
 */
function descriptionOf({ element, flags }, text) {
  const isNamed = flags & ACTIONS || matches(element, "img, svg, [aria-label], [aria-labelledby]");
  // Icon fonts draw with characters that mean nothing.
  const name = isNamed ? squeeze(loose(element).computedName?.replace(/\p{Co}/gu, "")) : "";
  const letters = (/** @type {string} */ words) => words.replace(/[\s\p{Co}]/gu, "").toLowerCase();
  if (name && (isField(element) || (name !== text && letters(name) !== letters(text)))) return name;
  for (const attribute of [
    "aria-label",
    "placeholder",
    "alt",
    "title",
    "data-bs-original-title",
    "data-original-title",
  ]) {
    const own = squeeze(element.getAttribute(attribute));
    if (own && own !== text) return own;
  }
  if (element === document.body) return squeeze(document.title);
  const isIcon = !text && matches(element, "i, svg, span:empty");
  return isIcon ? iconName(element.getAttribute("class") ?? "") : squeeze(shownLabels(element)[0]?.textContent);
}
