import { createHash, KeyObject, type webcrypto, X509Certificate } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CertificateFiles } from "../../../runtime/transport-options.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
/** Browsers trust a certificate by its hash only if it lasts no longer than this, and has an ECDSA key. */
const MAX_PINNED_MS = 14 * DAY_MS;
/** A self-signed certificate is good from two days before it is made, for clients whose clocks are wrong. */
const BACKDATED_MS = 2 * DAY_MS;
const LIFE_MS = 11 * DAY_MS;
export const RENEW_AFTER_MS = 7 * DAY_MS;

/** Lends `use` the files of a new self-signed certificate. They are deleted afterwards. */
export async function withSelfSigned<Result>(
  use: (files: CertificateFiles) => Promise<Result>,
): Promise<Result> {
  const { cert, key } = await selfSign(Date.now());
  // Only its owner can enter such a folder.
  const folder = mkdtempSync(join(tmpdir(), "tickwork-"));
  try {
    const files = { cert: join(folder, "cert.pem"), key: join(folder, "key.pem") };
    writeFileSync(files.cert, cert);
    writeFileSync(files.key, key);
    return await use(files);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The SHA-256, in base64, of a certificate that browsers would trust by it. */
export function pinOf({ cert }: CertificateFiles): string | undefined {
  const { raw, publicKey, validFrom, validTo } = new X509Certificate(readFileSync(cert));
  const isPinnable =
    publicKey.asymmetricKeyType === "ec" && Date.parse(validTo) - Date.parse(validFrom) <= MAX_PINNED_MS;
  return isPinnable ? createHash("sha256").update(raw).digest("base64") : undefined;
}

async function selfSign(nowMs: number): Promise<{ cert: string; key: string }> {
  // The library needs this patch of `Reflect`, which is harmless in the worker's own realm.
  await import("reflect-metadata");
  const { X509CertificateGenerator, SubjectAlternativeNameExtension } = await import("@peculiar/x509");
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=Tickwork",
    notBefore: new Date(nowMs - BACKDATED_MS),
    notAfter: new Date(nowMs + LIFE_MS),
    signingAlgorithm: algorithm,
    keys,
    // Chromium wants a name, though it does not compare it.
    extensions: [new SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }])],
  });
  const key = KeyObject.from(keys.privateKey as webcrypto.CryptoKey).export({ type: "pkcs8", format: "pem" });
  return { cert: certificate.toString("pem"), key: String(key) };
}
