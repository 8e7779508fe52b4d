import type { Config } from "../config.ts";
import type { Logger } from "../logger.ts";
import type { Arrival } from "./identify.ts";

const PROXY_HEADERS = ["x-forwarded-for", "x-real-ip", "forwarded"];

export const PROXY_ADVICE =
  "Behind a proxy, set --trust-proxy (trustProxy) to the number of proxies, or to the header that has a client's address.";

/** Finds a client's address behind the operator's proxies. It warns once if `trustProxy` does not fit what arrives. */
export function createAddressReader(
  trustProxy: Config["trustProxy"],
  logger: Logger,
): (socketAddress: string, headers: Arrival["headers"]) => string {
  const [header, hops] =
    typeof trustProxy === "string" ? [trustProxy, 1] : ["X-Forwarded-For", Number(trustProxy ?? 0)];
  let hasWarned = false;
  return (socketAddress, headers) => {
    // Counted from the end: a client can write whatever comes before the proxies' own entries.
    const forwarded =
      hops > 0 &&
      String(headers[header.toLowerCase()] ?? "")
        .split(",")
        .at(-hops)
        ?.trim();
    // Some proxies add the client's port, which would make each connection an address of its own.
    if (forwarded) return forwarded.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
    if (!hasWarned && trustProxy !== false && PROXY_HEADERS.some((name) => name in headers)) {
      hasWarned = true;
      const lack =
        hops === 0 ? "" : `A request came without ${hops > 1 ? `${hops} entries in ` : ""}${header}. `;
      logger.warn(
        `${lack}Players seem to come through one proxy, at ${socketAddress}, and so share that address's limits. ${PROXY_ADVICE}`,
      );
    }
    return socketAddress;
  };
}

/** Whether a client came to a node's own address, with nothing in between. A lie about that harms only the liar. */
export function isDirect({ headers }: Arrival, url: string | undefined): boolean {
  const plain = (host: string): string => host.replace(/^localhost\b/, "127.0.0.1");
  const isOwnHost = url !== undefined && plain(String(headers.host)) === plain(new URL(url).host);
  return isOwnHost && !PROXY_HEADERS.some((name) => name in headers);
}
