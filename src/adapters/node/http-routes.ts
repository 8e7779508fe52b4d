import { type IncomingMessage, type RequestListener, type ServerResponse, STATUS_CODES } from "node:http";
import { createRequire } from "node:module";
import type Compression from "compression";
import { createFileServer, FOREVER } from "./static-files.ts";

const CODE_PATH = /\/tickwork\/code\/([\w-]+)\.js$/;
const NO_PAGE =
  "This Tickwork server has no page. Put an index.html beside the game, or connect() to this address.";

/** It is typed for Express, and needs only Node's own request and response. */
type Compressor = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

/** Whether a URL asks for a game's code, in whatever folder. */
export function isCodeUrl(url: string): boolean {
  return CODE_PATH.test(url);
}

/** Serves the code that predicting clients run and, if there is a folder of them, the game's pages. */
export function createRoutes(
  moduleFor: (hash: string) => Promise<string | undefined>,
  pages?: string,
): RequestListener {
  const serveFile = pages === undefined ? undefined : createFileServer(pages);
  let compress = pages === undefined ? undefined : createCompressor();

  function route(request: IncomingMessage, response: ServerResponse): void {
    const [path] = (request.url ?? "/").split("?");
    const hash = CODE_PATH.exec(path)?.[1];
    const fail = (status: number): void =>
      status === 404 && path === "/" ? sendText(response, 200, NO_PAGE) : sendText(response, status);
    if (request.method !== "GET" && request.method !== "HEAD") sendText(response, 404);
    else if (hash !== undefined) {
      moduleFor(hash).then(
        (code) => (code === undefined ? fail(404) : sendCode(response, code)),
        () => fail(503),
      );
    } else if (serveFile) serveFile(request, response, fail);
    else fail(404);
  }
  return (request, response) => {
    compress ??= createCompressor();
    compress(request, response, () => route(request, response));
  };
}

function createCompressor(): Compressor {
  const compression: typeof Compression = createRequire(import.meta.url)("compression");
  return compression({
    // A range counts the bytes of the file as it is.
    filter: (request, response) => response.statusCode !== 206 && compression.filter(request, response),
  }) as Compressor;
}

function sendCode(response: ServerResponse, code: string): void {
  response.writeHead(200, {
    "Content-Type": "text/javascript; charset=utf-8",
    "Cache-Control": FOREVER,
    // The page may come from another host than the game server.
    "Access-Control-Allow-Origin": "*",
  });
  response.end(code);
}

function sendText(response: ServerResponse, status: number, text = STATUS_CODES[status]): void {
  // A file may fail to be read after its headers were set, or sent.
  if (response.headersSent) return void response.destroy();
  response.removeHeader("ETag");
  response.writeHead(status, {
    "Content-Type": "text/plain; charset=utf-8",
    "Content-Length": Buffer.byteLength(`${text}\n`),
    "Cache-Control": "no-cache",
  });
  response.end(`${text}\n`);
}
