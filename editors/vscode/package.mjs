// Builds the VSIX, with the server's wheel inside. Usage: npm run package [-- OUTPUT.vsix]
import { execFileSync, execSync } from "node:child_process";
import console from "node:console";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

// npm runs scripts in this folder, and names the folder that the user was in.
const output = process.argv[2]
  ? path.resolve(process.env.INIT_CWD ?? ".", process.argv[2])
  : path.resolve(import.meta.dirname, "refactorscore.vsix");
process.chdir(import.meta.dirname);

function buildWheel() {
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
  try {
    execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "../.."], {
      stdio: "inherit",
    });
  } catch {
    console.error(
      `${python} could not build the server's wheel. Set PYTHON to Python 3.11 or newer, with pip.`,
    );
    process.exit(1);
  }
}

/** Returns the paths of the sources that went into the bundle. */
async function bundleExtension() {
  const { build } = await import("esbuild");
  const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeNotices(sources) {
  const packages = new Set(
    sources.flatMap((source) => source.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const notices = [...packages].sort().map((folder) => {
    const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  fs.writeFileSync("dist/ThirdPartyNotices.txt", notices.join("\n\n"));
}

if (!fs.existsSync("node_modules"))
  execSync("npm ci --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
fs.rmSync("dist", { recursive: true, force: true });
buildWheel();
// The extension takes the server's version, so package.json holds only a placeholder.
const [, version] = fs.readdirSync("dist")[0].split("-");
writeNotices(await bundleExtension());
const { createVSIX } = await import("@vscode/vsce");
await createVSIX({
  packagePath: output,
  version,
  updatePackageJson: false,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
