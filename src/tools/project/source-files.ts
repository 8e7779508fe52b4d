import { readdirSync } from "node:fs";
import { join } from "node:path";

/** The files under a folder, apart from hidden ones, packages and builds. */
export function sourceFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((item) => {
    if (/^(\..*|node_modules|dist)$/.test(item.name)) return [];
    return item.isDirectory() ? sourceFilesIn(join(folder, item.name)) : [join(folder, item.name)];
  });
}
