// Puts the command into a standalone build, so that one folder or image runs both the site and the proxy.
import { cp, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { findManifest } from "./dependencies.ts";
import { copyPackageFiles, findFiles, manifest, PACKAGE_FOLDER } from "./own-package.ts";
import { isClone } from "./project.ts";

// Copied whole, which the site needs too: Next.js cannot follow the path by which SQLite's driver finds its binary.
const DATABASE_PACKAGES = ["kysely", "pg", "@photostructure/sqlite"];

export async function addCommand(standalone: string): Promise<void> {
  const home = isClone() ? "." : "./node_modules/botseal";
  await copyPackageFiles(join(standalone, home), ["package.json", "dist/**/*.{js,cjs,json}"]);
  await writeFile(join(standalone, "botseal.js"), `import("${home}/dist/cli/main.js");\n`);
  for (const file of await findFiles(".", ["content/{bot,directory}.json"]))
    await cp(file, join(standalone, file), { dereference: true });

  const packages = new Set(
    findPackages([...Object.keys(manifest.dependencies), ...DATABASE_PACKAGES], PACKAGE_FOLDER),
  );
  for (const folder of packages) {
    const { dependencies, peerDependencies } = JSON.parse(
      await readFile(join(folder, "package.json"), "utf8"),
    );
    for (const needed of findPackages(Object.keys({ ...dependencies, ...peerDependencies }), folder))
      packages.add(needed);
    // A package that a workspace has hoisted above the site keeps its path from node_modules on.
    const parts = relative(".", folder).split(sep);
    const path = parts.slice(parts.indexOf("node_modules"));
    await cp(folder, join(standalone, ...path), { recursive: true, dereference: true });
  }
}

function findPackages(names: string[], from: string): string[] {
  return names.flatMap((name) => findManifest(name, from) ?? []).map((file) => dirname(file));
}
