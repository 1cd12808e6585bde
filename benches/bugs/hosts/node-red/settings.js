module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  // An explorer wires and deploys any node, so none may run a command, touch a file or use the network.
  nodesExcludes: [
    "90-exec.js",
    "10-file.js",
    "23-watch.js",
    "05-tls.js",
    "06-httpproxy.js",
    "10-mqtt.js",
    "21-httpin.js",
    "21-httprequest.js",
    "22-websocket.js",
    "31-tcpin.js",
    "32-udp.js",
  ],
  // Nor may it install a package.
  functionExternalModules: false,
  externalModules: { palette: { allowInstall: false, allowUpload: false }, modules: { allowInstall: false } },
  // The catalogue of nodes and the check for updates would need a network.
  telemetry: { enabled: false, updateNotification: false },
  editorTheme: {
    palette: { catalogues: [] },
    // The welcome tour shows only once, so the first run would differ from all others.
    tours: false,
  },
};
