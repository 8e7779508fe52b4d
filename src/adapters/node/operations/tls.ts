import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync, unwatchFile, watchFile } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer, type Server } from "node:https";
import { createSecureContext } from "node:tls";
import { messageOf, TickworkError } from "../../../core/errors.ts";
import type { Services } from "../../../runtime/rooms/services.ts";
import type { CertificateFiles } from "../../../runtime/transport-options.ts";

const WATCH_MS = 1000;

/** An HTTPS server that takes up a renewed certificate by itself. Throws `"bad-config"` if the files will not do. */
export function createTlsServer(
  files: CertificateFiles,
  routes: RequestListener,
  { logger, limits }: Services,
): Server {
  const server = createServer({ ...readPair(files), handshakeTimeout: limits.handshakeMs }, routes);
  const paths = [files.cert, files.key];
  const renew = (): void => {
    try {
      server.setSecureContext(readPair(files));
      logger.info(`Now serving the new certificate in ${files.cert}.`);
    } catch (error) {
      // A renewal writes one file and then the other.
      logger.warn(`${messageOf(error)} The old certificate stays in use.`);
    }
  };
  // By polling, which unlike `watch` follows the links that certbot and Kubernetes swap.
  server.once("listening", () => {
    for (const path of paths) watchFile(path, { interval: WATCH_MS, persistent: false }, renew);
  });
  server.once("close", () => {
    for (const path of paths) unwatchFile(path, renew);
  });
  return server;
}

function readPair(files: CertificateFiles): { cert: Buffer; key: Buffer } {
  try {
    const pair = { cert: readFileSync(files.cert), key: readFileSync(files.key) };
    createSecureContext(pair);
    // OpenSSL lets a key of another algorithm pass, and then fails every handshake.
    if (new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key))) return pair;
    throw new Error("the key is not the certificate's");
  } catch (cause) {
    const advice = "Give a PEM certificate chain, and its private key with no passphrase.";
    const message = `Cannot use ${files.cert} and ${files.key} for TLS: ${messageOf(cause)}. ${advice}`;
    throw new TickworkError("bad-config", message, { cause });
  }
}
