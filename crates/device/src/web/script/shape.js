// What is decided about a widget once its children are known.

/** Tags that say nothing about what they hold. */
const WRAPPERS = wordSet("div span section slot center font i b picture optgroup");
/** Tags that hold one run of text. */
const PHRASES = wordSet("span label p a button h1 h2 h3 h4 h5 h6 summary legend strong em b i small time code");

/**
 * @param {Widget[]} widgets
 * @param {number} flags
 * @returns {boolean}
 */
function anyHas(widgets, flags) {
  return widgets.some((widget) => widget.flags & flags || anyHas(widget.children, flags));
}

/**
 * A listener on something that holds controls or rows is most likely there for them.
 * @param {Widget} widget
 * @param {Listening} listening
 * @param {Scope} outer
 * @param {Scope} scope
 */
function addGestures(widget, { own, exact }, outer, scope) {
  const { element, children, kind } = widget;
  const holdsControls = anyHas(children, ACTIONS);
  // The background of a drawing takes clicks beside its shapes.
  const isForItself =
    !!loose(element).ownerSVGElement ||
    // A header sorts, whatever handles and filters it holds.
    kind === "th" ||
    (!LISTS.has(kind) && (scope.inRow || (!holdsControls && !element.querySelector("ul, ol, table"))));
  const delegatesClicks = holdsControls && scope.inRow && own.has("dblclick");
  const isClicked =
    exact.has("click") ||
    (scope.cursor === "pointer" && outer.cursor !== "pointer") ||
    (own.has("click") && isForItself && !delegatesClicks);
  // A list that is clickable says that its rows are.
  const rowsAreClicked = LISTS.has(kind) && own.has("click") && !holdsControls && children.length > 0;
  const isCell = scope.hearsClicks && !holdsControls && element.getAttribute("role") === "gridcell";
  if ((isClicked || rowsAreClicked || isCell) && !takesNoClick(element)) widget.flags |= FLAG.clickable;
  if ((exact.has("menu") || own.has("menu")) && !isField(element)) widget.flags |= FLAG.contextClickable;
  const isDoubleClicked = exact.has("dblclick") || (own.has("dblclick") && isForItself);
  if (isDoubleClicked && !isField(element) && kind !== "body") widget.flags |= FLAG.doubleClickable;
}

const DRAG_CURSORS = /^(move|grab|all-scroll|.*-resize)$/;
const namesDraggable = remembered((names) =>
  names.split(/\s+/).some((name) => WORDS.draggable.includes(wordsOf(name).at(-1) ?? "")),
);

/**
 * @param {Element} element
 * @param {string} cursor
 * @param {string} outerCursor
 */
function isDraggable(element, cursor, outerCursor) {
  if (element.getAttribute("draggable") === "true" || element.getAttribute("role") === "slider") return true;
  return (cursor !== outerCursor && DRAG_CURSORS.test(cursor)) || namesDraggable(element.getAttribute("class") ?? "");
}

/**
 * Makes one widget of a run of text such as `<b>2</b> items left`.
 * @param {Widget} widget
 * @param {CSSStyleDeclaration} style
 */
function joinText(widget, style) {
  const { element, kind, children } = widget;
  const isPlain = (/** @type {Widget} */ child) =>
    !child.children.length && !(child.flags & (ACTIONS | WIDE_ACTIONS | FLAG.invalid)) && child.kind !== "progressbar";
  const isRun = kind === "button" ? children.every(isPlain) : children.every((child) => child.inline && isPlain(child));
  if (children.length && isRun && !LISTS.has(kind) && (widget.text || PHRASES.has(kind))) {
    widget.text = squeeze(widget.run);
    widget.description ||= firstOf(children, (child) => child.description)?.description ?? "";
    widget.children = [];
  }
  widget.inline = style.display.startsWith("inline") && kind === element.localName && kind !== "img";
  if (style.display !== "inline") widget.run = ` ${widget.run} `;
}

/**
 * Controls side by side that have no names would be taken for rows, though each does something else.
 * @param {Widget} parent
 */
function nameTwins({ kind, children }) {
  if (LISTS.has(kind) || kind === "select") return;
  // Icons that share a class are told apart by their accessible names.
  const icons = children.filter((child) => child.kind === "button" && child.name && !child.text && child.description);
  const namesakes = icons.filter((icon) => icons.some((other) => other !== icon && other.name === icon.name));
  for (const icon of namesakes) icon.name = nameFromCaption(icon.description) || icon.name;
  for (const child of children) {
    const isChoice = child.kind === "tab" || child.kind === "menuitem" || (kind === "menu" && child.kind === "a");
    if (child.name || !(isChoice || child.kind === "button" || child.flags & FLAG.editable)) continue;
    const twins = [...(child.element.parentNode?.childNodes ?? [])].filter(
      (other) => other.nodeName === child.element.nodeName,
    );
    if (isChoice || twins.length > 1 || matches(child.element, "input[type=submit]"))
      child.name = nameFromCaption(child.flags & FLAG.editable ? child.description : child.text || child.description);
  }
}

const TABLES = "table, [role=table], [role=grid], [role=treegrid]";

/**
 * Names each cell after its column, unless it has a name of its own. Cells would otherwise be taken for rows.
 * @param {Widget} row
 * @param {Map<Element, string[]>} headers Of the tables so far.
 */
function nameCells({ element, children }, headers) {
  const cells = children.filter(({ kind }) => kind === "td" || kind === "th");
  const table = element.parentElement?.closest(TABLES) ?? element;
  if (!headers.has(table)) {
    const isHeader = cells.length > 0 && cells.filter(({ kind }) => kind === "th").length > cells.length / 2;
    if (isHeader)
      headers.set(
        table,
        cells.map(({ run, description }) => nameFromCaption(squeeze(run) || description)),
      );
  }
  const titles = headers.get(table)?.length === cells.length ? (headers.get(table) ?? []) : [];
  const isUnique = (/** @type {string[]} */ names, /** @type {number} */ nth) =>
    names[nth] && names.indexOf(names[nth]) === names.lastIndexOf(names[nth]);
  const given = cells.map(({ name }) => name);
  for (const [nth, cell] of cells.entries()) {
    if (!isUnique(given, nth)) cell.name = (isUnique(titles, nth) && titles[nth]) || `column-${nth + 1}`;
  }
}

/**
 * Whether a widget is a mere wrapper. That is decided by the kinds of its children, shown or not, and not by
 * their number, so that a list keeps its shape as it grows.
 * @param {Widget} widget
 * @param {string} parentKind
 */
function isWrapper({ element, kind, name, description }, parentKind) {
  if (parentKind === "menu" && (kind === "li" || kind === "div")) return true;
  if (loose(element).ownerSVGElement) return true;
  if (name || description || LISTS.has(parentKind) || !WRAPPERS.has(kind)) return false;
  const holdsContent = (/** @type {Element} */ child) => !WRAPPERS.has(child.localName) || !child.firstElementChild;
  return ![...element.children].some(holdsContent);
}
