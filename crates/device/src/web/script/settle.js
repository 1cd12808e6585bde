// Waits until a page has answered an input.

/** Long enough for what cannot be watched, such as the way of a message that a framework posts to itself. */
const QUIET_MS = 4;
/** Timers, changes and animations that go on for longer than this will not end. */
const RESTLESS_MS = 1200;
/** An animation up to this long is moved to its end instead of being waited for. */
const SKIPPED_ANIMATION_MS = 1000;

/** Frames that are waited for in one step. */
const MAX_FRAMES = 8;

/** Indicators of other pages that are remembered as never going away. */
const MAX_FIXTURES = 200;

/** Such work has no pauses while it goes on. If it comes back after one, it answers an input, and is waited for. */
const UNBROKEN = /^(request|timer 0|timer message)/;

const LOADING_WORDS = [...WORDS.loading, ...WORDS.spinner].filter((word) => /^[a-z]+$/.test(word));
const DECLARED_INDICATORS = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
const INDICATORS = [DECLARED_INDICATORS, ...LOADING_WORDS.map((word) => `[class*=${word} i], [id*=${word} i]`)].join();
const namesIndicator = remembered((names) =>
  names.split(/\s+/).some((name) => mentions(name, LOADING_WORDS) && !mentions(name, WORDS.loaded)),
);

/**
 * Whether an element says that the page is loading.
 * @param {Element} element
 */
function isIndicator(element) {
  const names = `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
  // A field with buttons that count up and down is called a spinner too.
  const isStepper = () => element.querySelector("input") || /^[\s+-]*\d[\d\s.,+-]*$/.test(element.textContent ?? "");
  return (namesIndicator(names) && !isStepper()) || matches(element, DECLARED_INDICATORS);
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
    if (animation.playState !== "running" || !animation.playbackRate) continue;
    // With no limit on frames, one that never ends would take a whole core.
    if (end === Infinity) animation.playbackRate = 0;
    const name = loose(animation).transitionProperty ?? loose(animation).animationName;
    if (end <= SKIPPED_ANIMATION_MS) {
      animation.finish();
      // Pages act on the event that the next frame brings, but not for a change of colour.
      if (!/color|shadow|background/.test(name)) expectFrame();
    } else if (end - Number(animation.currentTime) < leftMs) {
      yield `playing ${name}`;
    }
  }
}

/** @param {Document | ShadowRoot} root */
function indicatorsIn(root) {
  const isShown = (/** @type {Element} */ element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    element.getBoundingClientRect().height > 0;
  const shown = allIn(root, INDICATORS).filter((element) => isIndicator(element) && isShown(element));
  return shown.map((element) => `indicator ${element.localName} ${nameOf(element)}`);
}

/**
 * The kinds of work that are under way, or have just ended.
 * @param {number} leftMs
 */
function currentWork(leftMs) {
  // A pop-up keeps its window, and so this script, when its first page replaces the blank one.
  if (!shared.roots.has(document)) watchChanges(document);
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
 * An indicator that is always on its page, such as an icon with "loading" in its name, is a fixture of that page.
 * @param {string} key
 */
function fixture(key) {
  return `fixture ${location.pathname}${location.hash} ${key}`;
}

/**
 * The fixtures to remember: those of other pages, and the indicators that are still on this one.
 * @param {string[]} known
 * @param {Set<string>} work
 */
function fixtures(known, work) {
  const others = known.filter((key) => key.startsWith("fixture ") && !key.startsWith(fixture("")));
  const own = [...work].filter((key) => key.startsWith("indicator ")).map(fixture);
  return window === window.top ? [...others, ...own].slice(-MAX_FIXTURES) : [];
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
  for (let quietLooks = 0, frames = 0; ;) {
    const waited = now() - start;
    const work = currentWork(limitMs - waited);
    for (const key of work) {
      if (!firstSeen.has(key)) firstSeen.set(key, pageTime());
      if (/^(timer|change) /.test(key) && pageTime() - (firstSeen.get(key) ?? 0) > RESTLESS_MS) restless.add(key);
    }
    const awaited = () => [...work].filter((key) => !restless.has(key));
    // Searching for indicators takes long, and matters only in the last look.
    if (quietLooks || waited >= limitMs) for (const key of liveRoots().flatMap(indicatorsIn)) work.add(key);
    for (const key of work) if (waited >= limitMs || restless.has(fixture(key))) restless.add(key);
    quietLooks = awaited().length ? 0 : quietLooks + 1;
    if (quietLooks >= 2 || waited >= limitMs) {
      const goesOn = (/** @type {string} */ key) => work.has(key) || (!UNBROKEN.test(key) && shared.active.has(key));
      const ignored = [...restless].filter((key) => goesOn(key) && key !== "request page");
      return [...ignored, ...fixtures(known, work)].map((key) => key.toWellFormed());
    }
    // A timer may be there to give up on a request, so it must not overtake one.
    const hurried = awaited().some((key) => /^(request|timer message)/.test(key)) ? undefined : hurry(restless);
    if (hurried) await hurried;
    else if (quietLooks) await ((frames++ < MAX_FRAMES && shared.frame) || inTurn());
    else await new Promise((resume) => later(resume, Math.min(QUIET_MS / 2 + waited / 20, 50)));
  }
}
