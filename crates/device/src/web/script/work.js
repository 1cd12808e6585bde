// Notes the work that a page has begun and not finished.

/** A timer that takes longer is not part of the answer to an input: it hides a toast, or ends a session. */
const SHORT_TIMER_MS = 500;
/** A page that does not come within this time was a download, or had no content. */
const LEAVING_MS = 2000;
/** A socket or a worker that does not answer within this time was only told something. */
const ANSWER_MS = 150;
const FRAME_MS = 16;

/**
 * @typedef {object} Task
 * @property {string} key Its kind, which is the same when it recurs and after a reload.
 * @property {Document} owner
 * @property {() => void} end
 * @property {number} [due] When a timer is, by the page's clock.
 * @property {() => void} [fire] Runs a timer now.
 * @property {number} [period] Of an interval.
 * @property {number} [ticked] When an interval last ran.
 */

/**
 * @param {string} key
 * @returns {Task}
 */
function begin(key) {
  const end = () => {
    if (shared.tasks.delete(task)) shared.active.set(key, now());
  };
  const task = { key, owner: document, end };
  shared.tasks.add(task);
  return task;
}

/** @param {unknown} address */
function beginRequest(address) {
  return begin(
    `request ${String(address)
      .replace(/[?#].*|\d+/g, "")
      .slice(0, 200)}`,
  );
}

let lastFrame = 0;

/**
 * The browser draws frames as fast as it can, and a game must not run at that pace.
 * @param {FrameRequestCallback} draw
 * @param {() => boolean} isWanted
 */
function paced(draw, isWanted) {
  const earliest = lastFrame + FRAME_MS;
  const onFrame = (/** @type {number} */ time) => {
    if (!isWanted()) return;
    if (now() < earliest) return void later(nativeFrame, Math.ceil(earliest - now()), onFrame);
    lastFrame = now();
    draw(time);
  };
  return onFrame;
}

/**
 * @param {string} start
 * @param {(handle: unknown) => void} stop The browser's own.
 * @param {Map<unknown, Task>} running By handle.
 */
function watchTimer(start, stop, running) {
  const [isFrame, isIdle] = [start === "requestAnimationFrame", start === "requestIdleCallback"];
  wrap(window, start, (native, _self, args) => {
    const [callback, delay] = [args[0], start.startsWith("set") ? Number(args[1]) || 0 : 0];
    if (typeof callback !== "function" || delay > SHORT_TIMER_MS) return native.apply(window, args);
    const task = begin(`timer ${delay} ${Function.prototype.toString.call(callback).slice(0, 80)}`);
    if (start === "setInterval") task.period = delay;
    const run = (/** @type {any[]} */ ...given) => {
      [task.ticked, task.due] = [now(), pageTime() + Math.max(delay, 1)];
      try {
        callback.apply(window, isFrame ? [given[0] + shared.skew] : given);
      } finally {
        if (task.period === undefined && running.delete(handle)) task.end();
      }
    };
    const handle = native.call(window, isFrame ? paced(run, () => running.has(handle)) : run, ...args.slice(1));
    task.due = pageTime() + (isFrame ? FRAME_MS : delay);
    task.fire = () => {
      if (task.period === undefined) stop(handle);
      run(...(isFrame ? [sinceLoad()] : isIdle ? [{ didTimeout: false, timeRemaining: () => 50 }] : args.slice(2)));
    };
    running.set(handle, task);
    return handle;
  });
}

function watchTimers() {
  const families = [
    { starts: ["setTimeout", "setInterval"], stops: ["clearTimeout", "clearInterval"] },
    { starts: ["requestAnimationFrame"], stops: ["cancelAnimationFrame"] },
    { starts: ["requestIdleCallback"], stops: ["cancelIdleCallback"] },
  ];
  for (const { starts, stops } of families) {
    const running = new Map();
    for (const start of starts) watchTimer(start, loose(window)[stops[0] ?? ""].bind(window), running);
    for (const stop of stops) {
      wrap(window, stop, (native, _self, [handle]) => {
        running.get(handle)?.end();
        running.delete(handle);
        return native.call(window, handle);
      });
    }
  }
}

/**
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {Task} task
 */
function endOn(target, types, task) {
  for (const type of types) nativeListen.call(target, type, task.end, { capture: true, once: true });
}

function watchRequests() {
  // The page gets the promise that `finally` makes, so a rejection that it does not handle still counts as one.
  wrap(window, "fetch", (native, _self, args) =>
    native.apply(window, args).finally(beginRequest(args[0]?.url ?? args[0]).end),
  );
  for (const name of ["arrayBuffer", "blob", "formData", "json", "text"]) {
    wrap(Response.prototype, name, (native, response) => native.call(response).finally(beginRequest(response.url).end));
  }
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (native, request, args) => {
    addresses.get(request)?.task?.end();
    addresses.set(request, { address: args[1] });
    return native.apply(request, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, request, args) => {
    native.apply(request, args);
    const opened = addresses.get(request);
    if (opened && request.readyState !== 4) endOn(request, ["loadend"], (opened.task = beginRequest(opened.address)));
  });
  wrap(IDBFactory.prototype, "open", (native, factory, args) => {
    const request = native.apply(factory, args);
    endOn(request, ["success", "error", "blocked"], beginRequest("database"));
    return request;
  });
  wrap(IDBDatabase.prototype, "transaction", (native, database, args) => {
    const transaction = native.apply(database, args);
    endOn(transaction, ["complete", "abort"], beginRequest("database"));
    return transaction;
  });
  for (const [owner, send] of [
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
  ]) {
    wrap(owner, String(send), (native, peer, args) => {
      const task = beginRequest(send);
      endOn(peer, ["message"], task);
      later(task.end, ANSWER_MS);
      return native.apply(peer, args);
    });
  }
  listen(window, "beforeunload", () => later(beginRequest("page").end, window === window.top ? LEAVING_MS : 0));
}

/** Observers of sizes and the ends of animations are told with the next frame. */
function expectFrame() {
  if (window.frameElement) loose(window.parent)[HANDLE]?.expectFrame();
  else shared.frame ??= nextFrame(4 * FRAME_MS).then(() => (shared.frame = null));
}

/** @param {Document | ShadowRoot} root */
function watchChanges(root) {
  shared.roots.add(root);
  const observer = new MutationObserver((records) => {
    const time = now();
    expectFrame();
    for (const { target, addedNodes } of records) {
      const element = loose(target.nodeType === Node.ELEMENT_NODE ? target : target.parentNode);
      shared.active.set(`change ${element?.localName} ${element?.getAttribute?.("id") ?? ""}`, time);
      for (const node of addedNodes) watchLoading(loose(node));
    }
  });
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @type {WeakSet<Element>} */
const madeScripts = new WeakSet();

/**
 * Module loaders add scripts after the page has loaded. Only one that was made by hand is sure to run.
 * @param {HTMLScriptElement} node
 */
function watchLoading(node) {
  if (madeScripts.delete(node) && node.src && !node.noModule && /^(|module|.*script)$/.test(node.type)) {
    endOn(node, ["load", "error"], beginRequest(node.src));
  }
}

function watchWork() {
  skewClocks();
  watchTimers();
  watchRequests();
  watchChanges(document);
  // Promise libraries and schedulers go on through messages to themselves.
  wrap(MessagePort.prototype, "postMessage", (native, port, args) => {
    shared.active.set("timer message", now());
    return native.apply(port, args);
  });
  listen(window, "message", () => shared.active.set("timer message", now()));
  wrap(Element.prototype, "attachShadow", (native, host, args) => {
    const root = native.apply(host, args);
    shared.shadows.set(host, root);
    watchChanges(root);
    return root;
  });
  wrap(Document.prototype, "createElement", (native, owner, args) => {
    const element = native.apply(owner, args);
    if (element.localName === "script") madeScripts.add(element);
    return element;
  });
  listen(window, "hashchange", () => shared.active.set("route", now()));
}
