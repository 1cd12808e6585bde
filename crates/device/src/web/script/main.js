// What `page.rs` calls. Each call gives JSON text.

/** @param {Widget[]} widgets */
function gistOf(widgets) {
  return widgets.map(({ kind, name, text }) => `${kind} ${name} ${text}`).join("\n");
}

/**
 * A frame's place among those of the tab, which is one of the few things that another origin may know of it.
 * @param {Window} view
 * @returns {string}
 */
function placeOf(view) {
  const { parent } = view;
  let nth = 0;
  while (nth < parent.length && parent[nth] !== view) nth++;
  return parent === view ? "" : `${placeOf(parent)}/${nth}`;
}

/** What the server answered, unless the page has changed its address since. */
function statusOfPage() {
  const entry = loose(performance.getEntriesByType("navigation")[0]);
  return entry?.name === location.href || location.protocol === "chrome-error:" ? entry?.responseStatus : undefined;
}

/**
 * @param {ReturnType<typeof readTree>} read
 * @param {string[]} restless
 */
function snapshotOf({ tree, hearsKeys }, restless) {
  const clean = (/** @type {string} */ text) => text.slice(0, MAX_TEXT_LENGTH).toWellFormed() || null;
  const widgets = tree.map(({ widget: { kind, name, text, description, box, flags, hint }, parent }) => {
    const bounds = [box.left, box.top, box.right, box.bottom].map(Math.round);
    return [parent, kind, clean(name), clean(text), clean(description), bounds, flags, hint];
  });
  const frames = tree.flatMap(({ widget }, position) => {
    const { contentWindow, contentDocument } = loose(widget.element);
    return /^i?frame$/.test(widget.kind) && contentWindow && !contentDocument
      ? [[position, placeOf(contentWindow)]]
      : [];
  });
  const [url, origin] = [location.href, location.origin === "null" ? String(window.origin) : location.origin];
  return { url, origin, status: statusOfPage(), widgets, frames, hearsKeys, restless, skew: shared.skew };
}

/**
 * @param {string[]} origins Those that the browser may reach; the first is the app's.
 * @param {boolean} isWatched Whether a person uses the page.
 */
function install(origins, isWatched = false) {
  if (HANDLE in window) return;
  /** @type {Widget[]} */
  let observed = [];
  let observations = 0;
  const testify = isWatched && window === top ? witness() : null;

  const calls = {
    shared,
    expectFrame,
    testify: (/** @type {boolean} */ isLast) => stringify(testify?.(isLast)),
    place: () => stringify(placeOf(window)),
    element: (/** @type {number} */ position) => observed[position]?.element,

    /** The status and the title of the first page. */
    async greet() {
      while (document.readyState === "loading") await new Promise((resume) => later(resume, QUIET_MS));
      return stringify([statusOfPage() ?? 0, document.title.toWellFormed()]);
    },

    /**
     * Readies the tab's storage, in the first page of a run.
     * @param {boolean} clears
     * @param {Record<string, Record<string, string>> | null} items By origin.
     */
    begin(clears, items) {
      if (window !== top || navigation.activation?.from) return;
      if (clears) {
        sessionStorage.clear();
        window.name = "";
      }
      for (const [name, value] of Object.entries(items?.[location.origin] ?? {})) localStorage.setItem(name, value);
    },

    /**
     * @param {number} limitMs
     * @param {string[]} known
     */
    async observe(limitMs, known) {
      const call = ++observations;
      // A sandboxed frame may run no timers, so nothing can be waited for in it.
      const restless = matchMedia("(scripting: none)").matches ? known : await settle(limitMs, known);
      // A dialog cut this call short, and its answer is no longer awaited.
      if (call !== observations) return null;
      const read = readTree();
      observed = read.tree.map(({ widget }) => widget);
      shared.logged = 0;
      return stringify(snapshotOf(read, restless));
    },

    /** The page that was asked for does not come. */
    stay() {
      for (const task of shared.tasks) if (task.key === "request page") task.end();
    },

    /** @param {number} count */
    async frames(count) {
      let isDrawn = true;
      for (let nth = 0; nth < count; nth++) isDrawn &&= await nextFrame(500);
      return stringify(isDrawn);
    },

    /**
     * @param {number} position
     * @param {"click" | "point" | "keys"} purpose
     * @param {number} hovered
     * @param {string | null} text
     */
    aim(position, purpose, hovered, text) {
      // Some pages draw all of themselves anew, at any time.
      if (observed[position]?.element.isConnected === false) {
        const redrawn = readTree().tree.map(({ widget }) => widget);
        if (gistOf(redrawn) === gistOf(observed)) observed = redrawn;
      }
      return stringify(aim(observed[position], purpose, hovered, text));
    },

    /**
     * Brings a point of a frame into view, and gives it in this window.
     * @param {number} position
     * @param {number} x
     * @param {number} y
     */
    outOfFrame(position, x, y) {
      const frame = observed[position]?.element ?? document.body;
      const top = cornerWithin(frame)[1] + y;
      if (top < 0 || top >= innerHeight) scrollBy({ top: top - innerHeight / 2, behavior: "instant" });
      const corner = cornerWithin(frame);
      return stringify([corner[0] + x, corner[1] + y].map(Math.floor));
    },

    /**
     * Whether the page paints this point itself.
     * @param {number} x
     * @param {number} y
     */
    isDrawn: (x, y) => stringify(document.elementFromPoint(x, y) instanceof HTMLCanvasElement),

    /**
     * Whether there was a page of the app to go back to.
     * @param {boolean} isPopUp
     */
    back(isPopUp) {
      const can = location.origin === origins[0] ? navigation.canGoBack : !isPopUp && history.length > 1;
      if (!can) return "false";
      const task = beginRequest("page");
      endOn(window, ["popstate"], task);
      later(task.end, LEAVING_MS);
      history.back();
      return "true";
    },
  };
  Object.defineProperty(window, HANDLE, { value: calls });
  watchConsole();
  watchListeners();
  watchRefusals();
  watchWork();
  confine(origins);
}
