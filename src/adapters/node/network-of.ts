import ipaddr from "ipaddr.js";

/** One IPv6 subscriber has a whole /64 to choose from, so that counts as one address. */
export function networkOf(address: string): string {
  if (!ipaddr.IPv6.isValid(address)) return address;
  // An IPv4 client of a dual-stack socket is written as an IPv6 address.
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(":") : String(parsed);
}
