// The class and the id of a widget. Neither may depend on the data or the state of the page.

const [CSS_STATES, CSS_COMMANDS, CSS_PREFIXES, CSS_CLASSES] = [
  new Set(WORDS.css_state),
  new Set(WORDS.css_command),
  new Set(WORDS.css_prefix),
  new Set(WORDS.css_class),
];

/** The class for each role of the accessibility tree. Where HTML has a tag for the role, it is that. */
const ROLES = new Map(
  Object.entries({
    list: "ul",
    listbox: "ul",
    feed: "ul",
    tree: "ul",
    rowgroup: "tbody",
    listitem: "li",
    table: "table",
    grid: "table",
    treegrid: "table",
    row: "tr",
    cell: "td",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
    form: "form",
    combobox: "combobox",
    spinbutton: "number",
    toolbar: "toolbar",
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

const wordsOf = remembered((name) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean),
);

/**
 * @param {string} name
 * @param {string[]} words
 */
function mentions(name, words) {
  return wordsOf(name).some((word) => words.includes(word));
}

/**
 * Whether a name has a counter or a hash in it.
 * @param {string} name
 */
function isGenerated(name) {
  return /\d|^[:«]|^_[rR]_|[{}]|[a-z][A-Z]{2,}[a-z]|([A-Z][a-z]?){3}[A-Z]|(^|[-_])[a-f]{8}/.test(name);
}

/** Of the value of a `class` attribute, the classes that say what an element is. */
const structuralClasses = remembered((attribute) => {
  const classes = attribute.split(/\s+/).filter(Boolean);
  // styled-components pairs its mark with a hash of letters.
  const isHash = (/** @type {string} */ name) =>
    /^[a-zA-Z]{5,7}$/.test(name) && classes.some((one) => one.startsWith("sc-"));
  // CSS modules append a hash to the name that the developer wrote.
  const written = classes
    .filter((name) => !isHash(name))
    .map((name) => name.replace(/^([A-Za-z]+_[A-Za-z-]+)__[\w-]{5}$/, "$1"));
  // Minifiers end names in a few random letters. One whose case gives it away betrays the others of its stem.
  const stemOf = (/** @type {string} */ name) =>
    name.replace(/(?<=[-_])[a-zA-Z\d]{2,4}$/, (end) => "*".repeat(end.length));
  const minified = new Set(
    written.filter((name) => /[-_](?=\w{2,4}$)(\w*[a-z][A-Z]|[A-Z]{2,}[a-z])\w*$/.test(name)).map(stemOf),
  );
  return written.filter((name) => {
    if (isGenerated(name) || minified.has(stemOf(name)) || /--|[:[/%]/.test(name) || CSS_CLASSES.has(name))
      return false;
    const words = wordsOf(name);
    const [first = "", last = ""] = [words[0], words.at(-1)];
    if (first === "btn" && words.length === 2) return !CSS_STATES.has(last);
    return !CSS_PREFIXES.has(first) && ((CSS_COMMANDS.has(first) && words.length > 1) || !CSS_STATES.has(last));
  });
});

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
  const classes = structuralClasses(element.getAttribute("class") ?? "");
  if (classes.length < 2 || !matches(element, "button, a, input")) return classes[0] ?? "";
  // In `tool cut` beside `tool paste`, the second class is the name.
  const beside = [element.previousElementSibling, element.nextElementSibling];
  const own = classes.filter((name) => !beside.some((other) => other?.classList.contains(name)));
  const isGeneric = (/** @type {string} */ name) => {
    const [stem, last = "", more] = wordsOf(name);
    return (
      !more && WORDS.css_generic.includes(last) && own.some((other) => other !== name && wordsOf(other)[0] === stem)
    );
  };
  return firstOf(own, (name) => !isGeneric(name)) ?? classes[0] ?? "";
}

/**
 * Whether a list holds the app's own choices, and not rows of data.
 * @param {Element} list
 */
function isMenu(list) {
  const isChoice = (/** @type {Element} */ item) =>
    item.querySelectorAll(":is(a, button):not(:scope ul *)").length <= 1 && !item.querySelector("input");
  const isNamedSo = mentions(`${list.getAttribute("id")} ${list.getAttribute("class")}`, WORDS.menu);
  return (isNamedSo || !!list.closest("nav, footer, [role=navigation]")) && [...list.children].every(isChoice);
}

/**
 * Whether an element that is no list by its tag holds rows.
 * @param {Element} element
 * @param {string} name
 */
function holdsRows(element, name) {
  if (WORDS.list.includes(wordsOf(name).at(-1) ?? ""))
    return !element.querySelector(":scope > :is(ul, ol, table, input, form, header)");
  const isRepeated = (/** @type {Element} */ child) =>
    matches(child, "[ng-repeat], [data-ng-repeat], [data-id], [data-key]");
  return !name && element.children.length > 0 && [...element.children].every(isRepeated);
}

/**
 * Its role in the browser's accessibility tree. What that leaves out, as under `aria-hidden`, has the role that it declares.
 * @param {Element} element
 * @returns {string}
 */
function roleOf(element) {
  const declared = element.getAttribute("role") ?? "";
  if (!declared && (element.localName === "div" || element.localName === "span")) return "";
  const computed = loose(element).computedRole ?? "";
  return /^(|none|generic)$/.test(computed) ? declared : computed;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} role
 */
function classOf(element, name, role) {
  const tag = element.localName;
  if (tag === "input") return role === "switch" ? role : (INPUTS.get(loose(element).type) ?? tag);
  // A tag of HTML says more than its own role: `ol` and `select` are both lists.
  const isOwnRole = !element.hasAttribute("role") && !tag.includes("-");
  const kind = isOwnRole || tag === "select" ? undefined : ROLES.get(role);
  if (kind) return kind;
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

/** What an icon shows, by the value of its `class` attribute: "trash" for `fa fa-lg fa-trash`. */
const iconName = remembered((attribute) => {
  const isName = (/** @type {string[]} */ [first = "", second = ""]) =>
    WORDS.icon.includes(first) && /^\p{L}/u.test(second) && !WORDS.icon_style.includes(second);
  const classes = attribute.split(/\s+/);
  // A toolkit may put its own name first, as in `ui-icon ui-icon-trash`.
  const stem = firstOf(classes, (name) => /^[a-z]+-icon$/.test(name));
  const words = classes.map((name) => wordsOf(name).slice(stem && name.startsWith(`${stem}-`) ? 1 : 0));
  return firstOf(words, isName)?.slice(1).join(" ") ?? "";
});
