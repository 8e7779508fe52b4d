import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { onTestFinished } from "vitest";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** The plainest of hosts, for one test: a folder's files under a path. `statusFor` may answer in a file's place. */
export async function hostFolder(
  folder: string,
  statusFor: (path: string) => number | undefined = () => undefined,
) {
  const server = createServer(({ url = "" }, response) => {
    const path = /^\/some\/path\/([\w./-]*)/.exec(url)?.[1];
    const file = join(folder, path || "index.html");
    const status = statusFor(url) ?? (path !== undefined && existsSync(file) ? 200 : 404);
    response.writeHead(status, {
      "Content-Type": TYPES[extname(file)] ?? "application/octet-stream",
      // For a sandboxed frame, whose origin is no other's.
      "Access-Control-Allow-Origin": "*",
    });
    response.end(status === 200 ? readFileSync(file) : "");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/some/path/`;
}
