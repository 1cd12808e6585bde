// Keeps the page in its one tab, and away from what would wait for a person.

/**
 * Whether a link or form with this target would open another tab.
 * @param {string} target
 */
function opensTab(target) {
  if (["", "_self", "_top", "_parent"].includes(target.toLowerCase())) return false;
  return !allIn(document, "iframe, frame").some((frame) => frame.getAttribute("name") === target);
}

/** @param {Element} element A link or a form. */
function keepInTab(element) {
  const target = element.getAttribute("target") ?? document.querySelector("base[target]")?.getAttribute("target");
  if (opensTab(target ?? "")) element.setAttribute("target", "_self");
}

/** A window that nobody sees, so that code which writes to its pop-up does not fail. */
function unseenWindow() {
  const frame = document.createElement("iframe");
  frame.style.display = "none";
  document.documentElement.append(frame);
  if (frame.contentDocument) shared.roots.delete(frame.contentDocument);
  return frame.contentWindow;
}

/** @param {string[]} origins Those that the browser may reach. */
function confine(origins) {
  listen(window, "click", (/** @type {Event} */ event) => {
    const link = firstOf(event.composedPath(), (node) => matches(loose(node), "a[href], area[href]"));
    if (link) keepInTab(loose(link));
  });
  listen(window, "submit", ({ target, submitter }) => {
    keepInTab(target);
    if (opensTab(submitter?.formTarget ?? "")) submitter.formTarget = "_self";
  });
  wrap(HTMLFormElement.prototype, "submit", (native, form) => {
    keepInTab(form);
    return native.call(form);
  });
  wrap(window, "open", (native, _self, args) => {
    if (!opensTab(String(args[1] || "_blank"))) return native.apply(window, args);
    report("W", `a pop-up window was not opened: ${args[0] ?? ""}`);
    return unseenWindow();
  });
  wrap(window, "print", () => undefined);

  // WebDriver tells only a dialog's text, so the text says the rest. `dialog.rs` reads it.
  for (const kind of ["alert", "confirm", "prompt"]) {
    wrap(window, kind, (native, _self, [message = "", value = ""]) => {
      const [text, answer] = [message, value].map((part) => String(part).slice(0, 2000).toWellFormed());
      const url = window === window.top ? location.href : null;
      return native.call(window, stringify({ kind, text, answer, url }), answer);
    });
  }

  // The request would fail anyway, and leave an error page in place of the app.
  if (window !== window.top || !origins.includes(location.origin)) return;
  listen(navigation, "navigate", (event) => {
    const { origin, href } = new URL(event.destination.url);
    if (origins.includes(origin) || event.downloadRequest !== null || !event.cancelable) return;
    event.preventDefault();
    report("W", `not allowed to go to ${href}`);
  });
}
