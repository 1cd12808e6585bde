// Waits until a page has answered an input.

/** Long enough for what cannot be watched, such as the way of a message that a framework posts to itself. */
const QUIET_MS = 8;
/** Timers, changes and animations that go on for longer than this will not end. */
const RESTLESS_MS = 1200;
/** An animation up to this long is moved to its end instead of being waited for. */
const SKIPPED_ANIMATION_MS = 1000;

/** Such work has no pauses while it goes on. If it comes back after one, it answers an input, and is waited for. */
const UNBROKEN = /^(request|timer 0|timer message)/;

const INDICATORS = `[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow]),
  [class*=spinner i], [class*=loading i], [class*=loader i], [id*=spinner i], [id*=loading i], [id*=loader i]`;
const INDICATOR_NAME =
  /(^|\s|(?<!\b(not|no|lazy|done))[-_])(spinner|loading|loader)($|\s|[-_](?!done|complete|finished))/i;

/**
 * Whether an element says that the page is loading.
 * @param {Element} element
 */
function isIndicator(element) {
  if (!matches(element, INDICATORS)) return false;
  if (matches(element, "[aria-busy=true], progress, [role=progressbar]")) return true;
  const names = `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
  return INDICATOR_NAME.test(names.replace(/([a-z])([A-Z])/g, "$1-$2"));
}

/**
 * @param {Document | ShadowRoot} root
 * @param {number} leftMs
 * @returns {Generator<string>}
 */
function* shownWork(root, leftMs) {
  const { readyState = "complete", location } = loose(root);
  if (readyState !== "complete") yield `request ${readyState} ${location?.pathname}`;
  for (const animation of root.getAnimations()) {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (animation.playState !== "running" || !animation.playbackRate || !Number.isFinite(end)) continue;
    const name = loose(animation).transitionProperty ?? loose(animation).animationName;
    if (end <= SKIPPED_ANIMATION_MS) {
      animation.finish();
      // Pages act on the event that the next frame brings, but not for a change of colour.
      if (!/color|shadow|background/.test(name)) requestAnimationFrame(() => undefined);
    } else if (end - Number(animation.currentTime) < leftMs) {
      yield `playing ${name}`;
    }
  }
  for (const element of allIn(root, INDICATORS)) {
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (isShown && isIndicator(element) && element.getBoundingClientRect().height > 0) {
      yield `indicator ${element.localName} ${nameOf(element)}`;
    }
  }
}

/**
 * The kinds of work that are under way, or have just ended.
 * @param {number} leftMs
 */
function currentWork(leftMs) {
  const keys = new Set(liveRoots().flatMap((root) => [...shownWork(root, leftMs)]));
  const routed = shared.active.get("route") ?? 0;
  for (const task of shared.tasks) {
    if (!task.owner.defaultView) shared.tasks.delete(task);
    else keys.add(task.key);
    // Old routers poll the address.
    if (task.period !== undefined && task.period <= 200 && (task.ticked ?? 0) < routed) keys.add("polling");
  }
  const time = now();
  for (const [key, last] of shared.active) {
    if (time - last < QUIET_MS) keys.add(key);
    else if (time - last > RESTLESS_MS) shared.active.delete(key);
  }
  return keys;
}

/**
 * Work that never ends is waited for once. It is then ignored for as long as it goes on, also after a reload.
 * @param {number} limitMs
 * @param {string[]} known What was ignored last time.
 * @returns {Promise<string[]>} What to ignore next time.
 */
async function settle(limitMs, known) {
  const [start, restless] = [now(), new Set(known)];
  /** @type {Map<string, number>} */
  const firstSeen = new Map();
  // Two looks in a row, so that tasks which a busy machine has held back get their turn.
  for (let quietLooks = 0; ;) {
    const waited = now() - start;
    const work = currentWork(limitMs - waited);
    for (const key of work) {
      if (!firstSeen.has(key)) firstSeen.set(key, waited);
      const recurs = /^(timer|change) /.test(key) && waited - (firstSeen.get(key) ?? 0) > RESTLESS_MS;
      if (recurs || waited >= limitMs) restless.add(key);
    }
    quietLooks = [...work].every((key) => restless.has(key)) ? quietLooks + 1 : 0;
    if (quietLooks === 2 || waited >= limitMs) {
      const goesOn = (/** @type {string} */ key) => work.has(key) || (!UNBROKEN.test(key) && shared.active.has(key));
      return [...restless].filter((key) => goesOn(key) && key !== "request page").map((key) => key.toWellFormed());
    }
    await new Promise((resume) => later(resume, quietLooks ? QUIET_MS / 2 : Math.min(QUIET_MS + waited / 20, 50)));
  }
}
