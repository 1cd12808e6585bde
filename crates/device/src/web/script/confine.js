// Keeps the page within the allowed origins, and away from what would wait for a person.

/** @param {string[]} origins Those that the browser may reach. */
function confine(origins) {
  wrap(window, "print", () => undefined);
  // The request would fail anyway, and leave an error page in place of the app.
  wrap(window, "open", (native, _self, [address, ...rest]) => {
    const url = URL.parse(String(address ?? ""), location.href);
    if (!url?.protocol.startsWith("http") || origins.includes(url.origin)) return native.call(window, address, ...rest);
    report("W", `not allowed to go to ${url.href}`);
    return null;
  });
  if (window !== window.top || !origins.includes(location.origin)) return;
  listen(navigation, "navigate", (event) => {
    const { origin, href } = new URL(event.destination.url);
    if (origins.includes(origin) || event.downloadRequest !== null || !event.cancelable) return;
    event.preventDefault();
    report("W", `not allowed to go to ${href}`);
  });
}
