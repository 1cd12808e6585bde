// The page's clock. While a page waits for nothing but a short timer, the clock is put forward in place of waiting too.

const sinceLoad = performance.now.bind(performance);
const nativeDate = Date.now;
const nativePost = MessagePort.prototype.postMessage;
const turns = new MessageChannel();
/** @type {(() => void)[]} */
const waitingTurns = [];
turns.port1.onmessage = () => waitingTurns.shift()?.();

/** Real time, which is the same in all frames. */
function now() {
  return performance.timeOrigin + sinceLoad();
}

/** The time as the page sees it. */
function pageTime() {
  return now() + shared.skew;
}

/**
 * Runs `act` as a task of its own, behind those that are waiting, and with no timer's delay.
 * @param {() => void} [act]
 * @returns {Promise<void>}
 */
function inTurn(act) {
  return new Promise((resume) => {
    // The page's promises go on before the second turn.
    waitingTurns.push(...(act ? [act, resume] : [resume]));
    for (let sent = 0; sent < (act ? 2 : 1); sent++) nativePost.call(turns.port2, 0, {});
  });
}

/**
 * Whether the browser has drawn a frame. It draws none for a tab or a frame that is out of sight.
 * @param {number} limitMs
 * @returns {Promise<boolean>}
 */
function nextFrame(limitMs) {
  return new Promise((resume) => {
    nativeFrame(() => inTurn().then(() => resume(true)));
    later(resume, limitMs, false);
  });
}

/**
 * Puts the clock forward to the next of the timers that are waited for, and runs it.
 * @param {Set<string>} ignored
 */
function hurry(ignored) {
  /** @type {Task | undefined} */
  let next;
  for (const task of shared.tasks) {
    if (task.fire && !ignored.has(task.key) && (task.due ?? 0) < (next?.due ?? Infinity)) next = task;
  }
  const task = next;
  if (!task) return undefined;
  return inTurn(() => {
    if (!shared.tasks.has(task)) return;
    shared.skew += Math.max(Math.ceil((task.due ?? 0) - pageTime()), 0);
    task.fire?.();
  });
}

/** All of a page's clocks must agree, since frameworks drop an event that seems older than its listener. */
function skewClocks() {
  const date = () => nativeDate() + shared.skew;
  wrap(Date, "now", date);
  wrap(Performance.prototype, "now", () => sinceLoad() + shared.skew);
  const stamp = { ...Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp") };
  wrap(stamp, "get", (native, event) => native.call(event) + shared.skew);
  Object.defineProperty(Event.prototype, "timeStamp", stamp);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (native, args, kind) => Reflect.construct(native, args.length ? args : [date()], kind),
    apply: (native) => String(new native(date())),
  });
}
