// What `page.rs` calls.

/** @param {Widget[]} widgets */
function gistOf(widgets) {
  return widgets.map(({ kind, name, text }) => `${kind} ${name} ${text}`).join("\n");
}

/**
 * @param {ReturnType<typeof readTree>} tree
 * @param {string[]} restless
 */
function snapshotOf(tree, restless) {
  const clean = (/** @type {string} */ text) => text.slice(0, MAX_TEXT_LENGTH).toWellFormed() || null;
  const widgets = tree.map(({ widget: { kind, name, text, description, box, flags }, parent }) => {
    const bounds = [box.left, box.top, box.right, box.bottom].map(Math.round);
    return [parent, kind, clean(name), clean(text), clean(description), bounds, flags];
  });
  return { url: location.href, widgets, restless };
}

/**
 * @param {string[]} origins Those that the browser may reach; the first is the app's.
 * @param {boolean} isWatched Whether a person uses the page.
 */
function install(origins, isWatched = false) {
  /** @type {Widget[]} */
  let observed = [];
  let observations = 0;

  const calls = {
    shared,
    testify: isWatched && window === top ? witness() : null,

    /**
     * @param {number} limitMs
     * @param {string[]} known
     */
    async observe(limitMs, known) {
      const call = ++observations;
      const restless = await settle(limitMs, known);
      // A dialog cut this call short, and its answer is no longer awaited.
      if (call !== observations) return null;
      const isError = location.protocol === "chrome-error:";
      const tree = isError ? [] : readTree();
      observed = tree.map(({ widget }) => widget);
      shared.logged = 0;
      return snapshotOf(tree, restless);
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
        const redrawn = readTree().map(({ widget }) => widget);
        if (gistOf(redrawn) === gistOf(observed)) observed = redrawn;
      }
      return aim(observed[position], purpose, hovered, text);
    },

    /**
     * Whether the page paints this point itself.
     * @param {number} x
     * @param {number} y
     */
    isDrawn: (x, y) => document.elementFromPoint(x, y) instanceof HTMLCanvasElement,

    status: () => loose(performance.getEntriesByType("navigation")[0]).responseStatus,

    /** Whether there was a page of the app to go back to. */
    back() {
      const can = location.origin === origins[0] ? navigation.canGoBack : history.length > 1;
      if (!can) return false;
      const task = beginRequest("page");
      endOn(window, ["popstate"], task);
      later(task.end, LEAVING_MS);
      history.back();
      return true;
    },
  };
  Object.defineProperty(window, HANDLE, { value: calls });
  watchConsole();
  watchListeners();
  watchWork();
  confine(origins);
}
