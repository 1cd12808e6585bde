// Stands between a browser and an app. It keeps the browser logged in, and writes down what was first used when.
import { appendFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { Instrumenter } from "./instrument.mjs";

/** @typedef {import("node:http").IncomingMessage} Message */

/**
 * See `served` in apps.py.
 * @type {{port: number, start: string, cache: string} & Record<"cookie" | "ignoredPosts" | "ids" | "hits", string | null>}
 */
const options = JSON.parse(process.env.PROXY_OPTIONS ?? "");
const app = new URL(options.start);
const instrumenter = options.hits ? new Instrumenter(options.cache) : null;
const seen = new Set();

/** @param {string} key */
const isNew = (key) => !seen.has(key) && Boolean(seen.add(key));

/** @param {object} hit */
function write(hit) {
  if (options.hits) appendFileSync(options.hits, JSON.stringify({ time: Date.now() / 1000, ...hit }) + "\n");
}

/** @param {{script: string, size: number, functions: number[]}[]} news */
function noteFunctions(news) {
  for (const { script, size, functions } of news) {
    const fresh = functions.filter((index) => isNew(`${script} ${index}`));
    if (fresh.length) write({ script, size, functions: fresh });
  }
}

/**
 * @param {string | undefined} method
 * @param {string} path
 * @param {number} status
 */
function noteRoute(method, path, status) {
  if (status === 404 || /\.(js|css|map|svg|png|gif|ico|woff2?|ttf)$/.test(path)) return;
  const named = options.ids ? path.replace(new RegExp(options.ids), ":id") : path;
  const route = `${method} ${named.replace(/\/\d+(?=[/.]|$)/g, "/:id")}`;
  if (isNew(route)) write({ route });
  if (status >= 500 && isNew(`${status} ${route}`)) write({ error: `${status} ${route}` });
}

/**
 * @param {Message} incoming
 * @returns {Promise<Message>}
 */
function forward(incoming) {
  // The Host header stays the proxy's, so that the app's redirects and its check of origins lead back here.
  const headers = { ...incoming.headers, "accept-encoding": "identity" };
  // Of two cookies with one name, Django takes the last.
  if (options.cookie) headers.cookie = [headers.cookie, options.cookie].filter(Boolean).join("; ");
  const target = { host: app.hostname, port: app.port, path: incoming.url, method: incoming.method, headers };
  return new Promise((resolve, reject) => incoming.pipe(request(target, resolve).on("error", reject)));
}

/**
 * @param {Buffer} body
 * @param {string} type
 */
function instrumented(body, type) {
  if (instrumenter && type.includes("javascript")) return Buffer.from(instrumenter.script(body.toString()));
  if (instrumenter && type.startsWith("text/html")) return Buffer.from(instrumenter.page(body.toString()));
  return body;
}

/**
 * @param {Message} incoming
 * @param {import("node:http").ServerResponse} outgoing
 */
async function answer(incoming, outgoing) {
  const [path] = (incoming.url ?? "").split("?");
  if (path === "/__marks") {
    noteFunctions(JSON.parse(await text(incoming)));
    return outgoing.writeHead(204).end();
  }
  if (incoming.method === "POST" && options.ignoredPosts && new RegExp(options.ignoredPosts).test(path)) {
    return outgoing.writeHead(303, { location: app.pathname }).end();
  }
  const reply = await forward(incoming);
  const status = reply.statusCode ?? 502;
  noteRoute(incoming.method, path, status);
  const body = instrumented(await buffer(reply), reply.headers["content-type"] ?? "");
  const headers = { ...reply.headers, "content-length": body.length };
  delete headers["transfer-encoding"];
  delete headers.connection;
  return outgoing.writeHead(status, headers).end(body);
}

/** Instruments the first page and its scripts beforehand, so that the first tool to run does not pay for it. */
async function warmUp() {
  const get = async (/** @type {URL} */ url) =>
    (await fetch(url, { headers: { cookie: options.cookie ?? "" } })).text();
  const html = await get(app);
  instrumenter?.page(html);
  for (const [, source] of html.matchAll(/<script\b[^>]* src="([^"]+)"/g)) {
    const url = new URL(source, app);
    if (url.origin === app.origin) instrumenter?.script(await get(url));
  }
}

if (instrumenter) await warmUp();
createServer((incoming, outgoing) => {
  answer(incoming, outgoing).catch((error) => outgoing.writeHead(502).end(`The bench's proxy failed: ${error}`));
}).listen(options.port, "127.0.0.1");
