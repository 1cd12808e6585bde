// Messages leave at once through the browser's console, since their page may be about to end, in a form that `console.rs` reads.

const MAX_MESSAGES = 1000;
const MAX_MESSAGE_LENGTH = 10000;
const nativeDebug = console.debug.bind(console);

/**
 * @param {string} kind A level, or `crash`.
 * @param {string} text
 */
function report(kind, text) {
  shared.logged += 1;
  if (shared.logged === MAX_MESSAGES + 1) nativeDebug("tracelode:W:further messages of this step are left out");
  const limit = kind === "crash" ? 2 * MAX_MESSAGES : MAX_MESSAGES;
  if (shared.logged <= limit) nativeDebug(`tracelode:${kind}:${text.slice(0, MAX_MESSAGE_LENGTH).toWellFormed()}`);
}

/** @param {any} value */
function describe(value) {
  try {
    if (typeof value?.stack === "string") return stackOf(value);
    const isData = Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);
    return isData ? stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/**
 * One line for the error and one for each frame of the page's own code.
 * @param {Error} error
 */
function stackOf(error) {
  const frames = (error.stack ?? "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !line.includes("tracelode.js"));
  return [`${error.name}: ${squeeze(error.message)}`, ...frames].join("\n");
}

/** @param {unknown[]} args */
function format([first, ...rest]) {
  if (typeof first !== "string") return [first, ...rest].map(describe).join(" ");
  const filled = first.replace(/%[sdifoOc]/g, (mark) => {
    if (!rest.length) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : describe(value);
  });
  return [filled, ...rest.map(describe)].join(" ");
}

function watchConsole() {
  const levels = { trace: "V", debug: "D", log: "I", info: "I", warn: "W", error: "E" };
  for (const [name, level] of Object.entries(levels)) {
    wrap(console, name, (_native, _self, args) => report(level, args.length ? format(args) : ""));
  }
  listen(window, "error", (event) => {
    // A picture that does not load fires this too, and the browser's own notice about observers is no exception.
    if (!(event instanceof ErrorEvent) || event.message.startsWith("ResizeObserver loop")) return;
    const thrown = event.error?.stack
      ? describe(event.error)
      : squeeze(event.message).replace(/^Uncaught (?=\w+: )/, "");
    const place = `\n    at ${event.filename}:${event.lineno}:${event.colno}`;
    report("crash", thrown.includes("\n") ? thrown : thrown + place);
  });
  listen(window, "unhandledrejection", ({ reason }) => {
    report("crash", reason?.stack ? describe(reason) : `UnhandledRejection: ${squeeze(describe(reason))}`);
  });
}
