import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { isPackagePath } from "../../game/bundle.ts";
import { OWN_FOLDER, ownManifest } from "../own-package.ts";

/**
 * What a new project's package.json should ask for to get this very Tickwork. A release is named by its version.
 * Any other copy is packed into the project, since a tarball's path or a branch may be gone or changed tomorrow.
 */
export function ownDependency(projectFolder: string): string {
  const { name, version } = ownManifest();
  const tarball = `${name}-${version}.tgz`;
  // npm notes where each package came from beside the packages.
  const lockfile = join(OWN_FOLDER, "..", ".package-lock.json");
  const installed = existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {};
  const origin: string = installed?.[`node_modules/${name}`]?.resolved ?? "";
  if (origin.startsWith("http") && origin.endsWith(`/${name}/-/${tarball}`)) return version;
  packInto(join(projectFolder, "vendor"), tarball);
  return `file:vendor/${tarball}`;
}

/** From a copy without scripts, since npm 10 runs `prepare` whatever it is told. */
function packInto(folder: string, tarball: string): void {
  const { scripts, devDependencies, ...manifest } = ownManifest();
  const staging = mkdtempSync(join(tmpdir(), "tickwork-"));
  try {
    const parts = [...manifest.files, "README.md", "LICENSE"].filter((part) =>
      existsSync(join(OWN_FOLDER, part)),
    );
    const filter = (path: string): boolean => !isPackagePath(`${relative(OWN_FOLDER, path)}/`);
    for (const part of parts)
      cpSync(join(OWN_FOLDER, part), join(staging, part), { recursive: true, filter });
    writeFileSync(join(staging, "package.json"), JSON.stringify(manifest, null, 2));
    execSync("npm pack --no-dry-run --pack-destination .", { cwd: staging, stdio: "pipe" });
    mkdirSync(folder);
    cpSync(join(staging, tarball), join(folder, tarball));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
