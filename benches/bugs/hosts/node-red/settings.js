module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  // The catalogue of nodes and the check for updates would need a network.
  telemetry: { enabled: false, updateNotification: false },
  editorTheme: {
    palette: { catalogues: [] },
    // The welcome tour shows only once, so the first run would differ from all others.
    tours: false,
  },
};
