// `botseal run` loads this into every Node program that it starts, because Node 20's fetch ignores the proxy variables.
// It is CommonJS, so that any version of Node can preload it. undici itself needs Node 20.
if (Number.parseInt(process.versions.node) >= 20) {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { EnvHttpProxyAgent, setGlobalDispatcher } = require("undici") as typeof import("undici");
  // A request may wait long for its turn, and the proxy has time limits of its own.
  setGlobalDispatcher(new EnvHttpProxyAgent({ headersTimeout: 0 }));
}
