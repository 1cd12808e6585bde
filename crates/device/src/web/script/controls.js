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
};
const ACTIONS = FLAG.clickable | FLAG.scrollable | FLAG.checkable | FLAG.editable | FLAG.doubleClickable;

const CHECKABLE = wordSet("checkbox radio switch");
const CLICKABLE = wordSet("button summary tab menuitem option treeitem");
const SELECTED = `option:checked, [aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false], [aria-current=""])`;
const SELECTED_CLASS = /(^|\s)(\S+[-_])?(selected|active|current)(\s|$)/;

/**
 * Where entries are named after their captions, as filters may be, the class of "Active" tells no state.
 * @param {Element} element
 */
function hasSelectedClass(element) {
  if (!SELECTED_CLASS.test(element.getAttribute("class") ?? "")) return false;
  const caption = (/** @type {Element} */ entry) => squeeze(entry.textContent).toLowerCase();
  const isNamed = (/** @type {Element} */ entry) => entry.classList.contains(caption(entry));
  const group = isNamed(element) ? (element.parentElement?.closest("ul, ol, nav") ?? element.parentElement) : null;
  const entries = [...(group?.getElementsByTagName(element.localName) ?? [])];
  if (entries.filter(isNamed).length < 2) return true;
  return [...element.classList].some((name) => name !== caption(element) && SELECTED_CLASS.test(name));
}

/** @param {Element} element */
function isField(element) {
  if (element.localName === "input")
    return !/^(checkbox|radio|button|submit|reset|image|file)$/.test(loose(element).type);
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
 * @param {string} kind Its class.
 */
function declaredFlags(element, kind) {
  const { checked, readOnly, type } = loose(element);
  let flags = FLAG.visible;
  if (!matches(element, ":disabled, [aria-disabled=true], [aria-disabled=true] *")) flags |= FLAG.enabled;
  if (CHECKABLE.has(kind)) {
    flags |= FLAG.checkable | FLAG.clickable;
    if (isToggle(element) ? checked : element.getAttribute("aria-checked") === "true") flags |= FLAG.checked;
  } else if (isField(element)) {
    if (!readOnly) flags |= FLAG.editable;
    if (type === "password") flags |= FLAG.password;
  } else if (CLICKABLE.has(kind) || matches(element, "button, a[href], [role=link]")) {
    if (!leadsAway(element)) flags |= FLAG.clickable;
  }
  if (matches(element, SELECTED) || hasSelectedClass(element)) flags |= FLAG.selected;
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
  if (element.localName === "input") return /^(checkbox|radio|file|image)$/.test(type) ? "" : value;
  if (element.localName === "textarea") return value;
  if (isField(element)) return loose(element).innerText.replace(/\n$/, "");
  return matches(element, "svg, canvas, video, audio, object, progress, meter") ? "" : undefined;
}

/** @param {Element} element */
function descriptionOf(element) {
  const root = loose(element.getRootNode());
  const ownText = (/** @type {Element | null} */ label) =>
    [...(label?.childNodes ?? [])]
      .filter((node) => !node.contains(element))
      .map((node) => node.textContent)
      .join("");
  const labelled = element
    .getAttribute("aria-labelledby")
    ?.split(/\s+/)
    .map((id) => root.getElementById(id));
  const candidates = [
    element.getAttribute("placeholder"),
    element.getAttribute("aria-label"),
    (labelled ?? (matches(element, "input, select, textarea") ? [...(loose(element).labels ?? [])] : []))
      .map(ownText)
      .join(" "),
    element.getAttribute("alt"),
    element.getAttribute("title"),
    element.localName === "svg" ? element.querySelector("title")?.textContent : null,
  ];
  return firstOf(candidates.map(squeeze), Boolean) ?? "";
}
