// A deployment adapter. It copies each function's traced files, and nothing else, to a folder of its own.
import { cpSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

const adapter = {
  name: "botseal-test",
  onBuildComplete({ outputs, routing, repoRoot }) {
    const target = process.env.TEST_ADAPTER_OUTPUT;
    // A route's .rsc twin has the same files.
    const functions = outputs.appRoutes.filter(({ pathname }) => !pathname.endsWith(".rsc"));
    const packed = functions.map(({ pathname, filePath, assets }, index) => {
      const folder = join(target, String(index));
      const entry = relative(repoRoot, filePath);
      for (const [path, source] of Object.entries({ ...assets, [entry]: filePath }))
        cpSync(source, join(folder, path), { recursive: true, verbatimSymlinks: true });
      return { pathname, folder, entry };
    });
    writeFileSync(join(target, "deployment.json"), JSON.stringify({ functions: packed, routing }));
  },
};

export default adapter;
