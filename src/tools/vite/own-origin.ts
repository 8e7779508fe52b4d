import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";

/** Any site that the author visits can open a socket to this machine, or point its own name at it. */
export function isOwnPage(
  { headers }: Pick<IncomingMessage, "headers">,
  allowedHosts: readonly string[] | true,
): boolean {
  if (headers.origin === undefined) return true;
  if (!URL.canParse(headers.origin)) return false;
  const { host, hostname } = new URL(headers.origin);
  if (host !== headers.host) return false;
  if (allowedHosts === true || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0) return true;
  const isNamed = (name: string): boolean =>
    name.startsWith(".") ? `.${hostname}`.endsWith(name) : hostname === name;
  return [".localhost", ...allowedHosts].some(isNamed);
}

/** A page's plain GET names no origin, so the host is judged in its place, with what the browser says of the sender. */
export function isOwnRequest({ headers }: IncomingMessage, allowedHosts: readonly string[] | true): boolean {
  const { host, origin = `http://${host}`, "sec-fetch-site": site = "none" } = headers;
  return (
    ["none", "same-origin"].includes(String(site)) && isOwnPage({ headers: { host, origin } }, allowedHosts)
  );
}
