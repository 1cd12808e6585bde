// The class and the id of a widget. Neither may depend on the data or the state of the page.

const STATE_WORDS = wordSet(`active inactive selected unselected current checked unchecked completed complete done
  incomplete editing edited editable open opened closed collapsed collapsing expanded hidden hide show shown showing
  visible invisible disabled enabled focus focused focusable hover hovered pressed dirty pristine touched untouched
  valid invalid error success warning danger pending loading loaded busy empty filled odd even first last on off in
  out fade enter leave entering leaving dragging highlight highlighted read unread starred pinned liked archived
  deleted overdue urgent important high medium low true false undefined null ready animated animating`);
/** First words of classes that a framework sets, or that only say how something looks. */
const STYLE_PREFIXES =
  wordSet(`ng v is has no not ember svelte css sc jsx jss x ui js-focus d m mt mb ml mr mx my ms me p
  pt pb pl pr px py ps pe w h min max col offset text bg border rounded shadow font flex grid justify align items self
  gap space float pull position overflow opacity cursor transition duration z fa fas far fab bi glyphicon btn sr
  leading tracking ring outline whitespace hidden visible`);
const STYLE_CLASSES =
  wordSet(`button row container container-fluid wrapper clearfix block inline inline-block inline-flex
  relative absolute fixed sticky left right center small large primary secondary default bold italic underline truncate
  group form-control form-group form-select form-check-input style-scope form-field
  input-group`);
const STYLE_ENDINGS = wordSet("primary secondary tertiary default outline ghost flat light dark block xs sm md lg xl");

const ROLES = new Map(
  Object.entries({
    list: "ul",
    listbox: "ul",
    feed: "ul",
    tree: "ul",
    rowgroup: "tbody",
    listitem: "li",
    row: "tr",
    link: "a",
    textbox: "input",
    searchbox: "input",
    alertdialog: "dialog",
    menuitemcheckbox: "checkbox",
    menuitemradio: "radio",
    menubar: "menu",
    status: "status",
    alert: "alert",
    button: "button",
    checkbox: "checkbox",
    radio: "radio",
    switch: "switch",
    dialog: "dialog",
    progressbar: "progressbar",
    tab: "tab",
    tablist: "tablist",
    menu: "menu",
    menuitem: "menuitem",
    option: "option",
    treeitem: "treeitem",
    slider: "slider",
    tooltip: "tooltip",
  }),
);
const INPUTS = new Map(
  Object.entries({
    checkbox: "checkbox",
    radio: "radio",
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    range: "slider",
    file: "file",
    color: "color",
    date: "date",
    time: "time",
    "datetime-local": "datetime",
    month: "month",
    week: "week",
    number: "number",
  }),
);
const LISTS = wordSet("ul ol tbody");

/** @param {string} name */
function wordsOf(name) {
  return name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

/**
 * Whether a name has a counter or a hash in it.
 * @param {string} name
 */
function isGenerated(name) {
  return /\d|^[:«_]|[{}]|[a-z][A-Z]{2,}[a-z]|([A-Z][a-z]?){3}[A-Z]|(^|[-_])[a-f]{8}/.test(name);
}

/**
 * The classes that say what an element is.
 * @param {Element} element
 */
function structuralClasses(element) {
  const classes = [...element.classList];
  // styled-components pairs its mark with a hash of letters.
  const isHash = (/** @type {string} */ name) =>
    /^[a-zA-Z]{5,7}$/.test(name) && classes.some((one) => one.startsWith("sc-"));
  // CSS modules append a hash to the name that the developer wrote.
  const written = classes
    .filter((name) => !isHash(name))
    .map((name) => name.replace(/^([A-Za-z]+_[A-Za-z-]+)__[\w-]{5}$/, "$1"));
  return written.filter((name) => {
    if (isGenerated(name) || /--|[:[/]/.test(name) || STYLE_CLASSES.has(name)) return false;
    const words = wordsOf(name);
    const [first = "", last = ""] = [words[0], words.at(-1)];
    if (first === "btn" && words.length === 2) return !/^(info|link|icon|group|toolbar)$/.test(last) && isTelling(last);
    // `clear-completed` names a button, and `todo-completed` a state.
    const isCommand = /^(clear|show|hide|mark|toggle|delete|remove)$/.test(first) && words.length > 1;
    return !STYLE_PREFIXES.has(first) && (isCommand || isTelling(last));
  });
}

/** @param {string} word */
function isTelling(word) {
  return !STATE_WORDS.has(word) && !STYLE_ENDINGS.has(word);
}

/**
 * The name that the developer gave an element, or "".
 * @param {Element} element
 */
function nameOf(element) {
  for (const attribute of ["id", "data-testid", "data-test-id", "data-test", "data-cy", "name", "data-action"]) {
    const name = element.getAttribute(attribute);
    if (!name || isGenerated(name)) continue;
    const value = attribute === "name" && matches(element, "[type=radio]") ? element.getAttribute("value") : null;
    return value && !isGenerated(value) ? `${name}-${value}` : name;
  }
  const classes = structuralClasses(element);
  if (classes.length < 2 || !matches(element, "button, a, input")) return classes[0] ?? "";
  // In `tool cut` beside `tool paste`, the second class is the name.
  const beside = [element.previousElementSibling, element.nextElementSibling];
  return firstOf(classes, (name) => !beside.some((other) => other?.classList.contains(name))) ?? classes[0] ?? "";
}

/**
 * Whether a list holds the app's own choices, and not rows of data.
 * @param {Element} list
 */
function isMenu(list) {
  const isChoice = (/** @type {Element} */ item) =>
    item.querySelectorAll(":is(a, button):not(:scope ul *)").length <= 1 && !item.querySelector("input");
  const isNamedSo = wordsOf(`${list.getAttribute("id")} ${list.getAttribute("class")}`).some((word) =>
    /^(nav|navbar|menu|filters?|tabs|toolbar)$/.test(word),
  );
  return (isNamedSo || !!list.closest("nav, footer, [role=navigation]")) && [...list.children].every(isChoice);
}

/**
 * Whether an element that is no list by its tag holds rows.
 * @param {Element} element
 * @param {string} name
 */
function holdsRows(element, name) {
  if (element.querySelector(":scope > :is(ul, ol, table, input, form, header)")) return false;
  if (/^(list|items|rows|results|feed|cards|entries)$/.test(wordsOf(name).at(-1) ?? "")) return true;
  const isRepeated = (/** @type {Element} */ child) =>
    matches(child, "[ng-repeat], [data-ng-repeat], [data-id], [data-key]");
  return !name && element.children.length > 0 && [...element.children].every(isRepeated);
}

/**
 * @param {Element} element
 * @param {string} name
 */
function classOf(element, name) {
  const tag = element.localName;
  const role = ROLES.get(element.getAttribute("role") ?? "");
  if (tag === "input") return role === "switch" ? role : (INPUTS.get(loose(element).type) ?? tag);
  if (role) return role;
  const isSpinner =
    tag !== "button" && isIndicator(element) && !element.querySelector(":not(svg, svg *, span, i, div:empty)");
  if (tag === "progress" || isSpinner) return "progressbar";
  if (tag === "ul" || tag === "ol") return isMenu(element) ? "menu" : tag;
  if ((tag === "div" || tag === "section") && holdsRows(element, name)) return "ul";
  return tag.toLowerCase().replaceAll(".", "-");
}

/**
 * Where a link leads, if that is a fixed place in the app: one word, as in `#/active` or `about.html`. A longer
 * address most likely names data, unless it is in a menu.
 * @param {Element} link
 * @param {boolean} inMenu
 */
function destinationOf(link, inMenu) {
  const address = (link.getAttribute("href") ?? "").replace(/^.*(?=[#?])/, inMenu ? "" : "$&");
  if (address === "" || address === "#" || isGenerated(address) || leadsAway(link)) return "";
  const words = address.replace(/\.html?$/, "").match(/[\p{L}_-]+/gu) ?? ["start"];
  return words.length === 1 || inMenu ? `to-${words.join("-")}` : "";
}

/**
 * A name made of what a control says, without its numbers.
 * @param {string} caption
 */
function nameFromCaption(caption) {
  return wordsOf(caption.replace(/\d+/g, " ")).slice(0, 3).join("-");
}
