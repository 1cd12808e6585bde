// Makes each function of a script mark itself when it runs.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { acorn } from "./packages.mjs";

/** @typedef {import("acorn").AnyNode} Node */

/** @param {string} text */
const hash = (text) => createHash("sha1").update(text).digest("hex").slice(0, 12);

/** Part of the cache's keys, so that a change to this file empties it. */
const VERSION = hash(readFileSync(import.meta.filename, "utf8"));

/** @param {string} source */
function parse(source) {
  for (const sourceType of /** @type {const} */ (["script", "module"])) {
    try {
      return acorn().parse(source, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true });
    } catch {
      // Not of this type.
    }
  }
  return null;
}

/**
 * The functions in a tree, each before those inside it.
 * @param {Node} node
 * @param {import("acorn").Function[]} found
 */
function functionsIn(node, found = []) {
  if ("params" in node) found.push(node);
  for (const child of Object.values(node).flat()) {
    if (typeof child?.type === "string") functionsIn(child, found);
  }
  return found;
}

/**
 * The first place in a body that keeps "use strict" in force.
 * @param {Node[]} statements
 * @param {number} start
 */
const afterDirectives = (statements, start) => statements.findLast((node) => "directive" in node)?.end ?? start;

/** @param {string} source */
function instrument(source) {
  const tree = parse(source);
  const functions = tree ? functionsIn(tree) : [];
  if (!tree || !functions.length) return source;
  // Named by its functions alone, so that an inline script counts once whatever data a page writes into it.
  const id = hash(functions.map(({ start, end }) => source.slice(start, Math.min(end, start + 200))).join());
  const marks = `__marks_${id}`;
  const head = `;var ${marks}=(globalThis.__marks??={})["${id}"]??=new Uint8Array(${functions.length});`;
  /** @type {[number, string][]} */
  const insertions = [[afterDirectives(tree.body, tree.body[0].start), head]];
  functions.forEach(({ body }, index) => {
    // A plain store. A branch would be counted by the coverage that guides Bombadil.
    const mark = `${marks}[${index}]=1`;
    if (body.type === "BlockStatement") insertions.push([afterDirectives(body.body, body.start + 1), `;${mark};`]);
    else insertions.push([body.start, `(${mark},`], [body.end, ")"]);
  });
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(([at, text], i) => source.slice(insertions[i - 1]?.[0] ?? 0, at) + text);
  return pieces.join("") + source.slice(insertions[insertions.length - 1][0]);
}

/** Runs in the page. It reports new marks in ways that no tool waits for: a slow timer and a beacon. */
function reportMarks() {
  /** @type {Record<string, Uint8Array>} */
  const scripts = (Object(globalThis).__marks ??= {});
  /** @type {Record<string, Uint8Array>} */
  const reported = {};
  const report = () => {
    const news = Object.entries(scripts).flatMap(([script, marks]) => {
      const old = (reported[script] ??= new Uint8Array(marks.length));
      const functions = [];
      for (let i = 0; i < marks.length; i++) if (marks[i] > old[i]) functions.push(i);
      old.set(marks);
      return functions.length ? [{ script, size: marks.length, functions }] : [];
    });
    if (news.length) navigator.sendBeacon("/__marks", JSON.stringify(news));
  };
  setInterval(report, 750);
  addEventListener("pagehide", report);
}

export class Instrumenter {
  /** @type {Map<string, string>} */
  #known = new Map();
  #folder;

  /** @param {string} folder Keeps the results between runs. */
  constructor(folder) {
    mkdirSync(folder, { recursive: true });
    this.#folder = folder;
  }

  /** @param {string} source */
  script(source) {
    return this.#cached(source, instrument);
  }

  /** @param {string} html */
  page(html) {
    const instrumented = html.replace(/(<script\b[^>]*>)(.*?)(?=<\/script>)/gis, (whole, tag, body) => {
      if (tag.includes("tiddlywiki-tiddler-store")) return tag + this.#store(body);
      const isCode = !/\stype=/i.test(tag) || /\stype=["']?(module|\w+\/javascript)/i.test(tag);
      return isCode && body.trim() ? tag + this.script(body) : whole;
    });
    // The charset must stay within the first kilobyte.
    const place = /<head\b[^>]*>(\s*<meta\b[^>]*>)*/i;
    return instrumented.replace(place, (head) => `${head}<script>(${reportMarks})()</script>`);
  }

  /**
   * TiddlyWiki ships its modules as JSON in the page, and evaluates them itself.
   * @param {string} json
   */
  #store(json) {
    /** @param {Record<string, string>} tiddler */
    const visit = (tiddler) => {
      if (tiddler.type === "application/javascript" && tiddler.text) tiddler.text = instrument(tiddler.text);
    };
    /** @param {string} text */
    const plugin = (text) => {
      const content = JSON.parse(text);
      Object.values(content.tiddlers).forEach(visit);
      return JSON.stringify(content);
    };
    const tiddlers = JSON.parse(json);
    for (const tiddler of tiddlers) {
      // A plugin that a tool has edited need not be JSON any more, and is not the app's code.
      if (tiddler["plugin-type"] && !tiddler.modified) tiddler.text = this.#cached(tiddler.text, plugin);
    }
    return JSON.stringify(tiddlers).replaceAll("<", "\\u003C");
  }

  /**
   * @param {string} source
   * @param {(source: string) => string} convert
   */
  #cached(source, convert) {
    const file = join(this.#folder, `${VERSION}-${hash(source)}`);
    let result = this.#known.get(file);
    if (result === undefined) {
      if (!existsSync(file)) {
        writeFileSync(`${file}.${process.pid}`, convert(source));
        renameSync(`${file}.${process.pid}`, file);
      }
      this.#known.set(file, (result = readFileSync(file, "utf8")));
    }
    return result;
  }
}
