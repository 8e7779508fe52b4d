import type { Control, Receipt } from "../core/protocol/server-packet.ts";
import type { Channel } from "./channel.ts";
import type { Peer } from "./peer.ts";

/** What the game did not take from a peer. It goes with the receipt that first covers it, so call this first. */
export function newRejections({ acks: { rejected } }: Peer, channel: Channel): Control | undefined {
  const { refusedInputs, droppedInput, receiptSent } = channel;
  const told = receiptSent?.settled ?? 0;
  const hasEvents = rejected !== undefined && rejected[rejected.length - 1] >= told;
  if (!hasEvents && !refusedInputs && !droppedInput) return undefined;
  channel.refusedInputs = channel.droppedInput = undefined;
  channel.hasRejections ||= hasEvents;
  const rejectedEvents = hasEvents ? rejected.filter((serial) => serial >= told) : undefined;
  return { refusedInputs, droppedInput, rejectedEvents };
}

export function newReceipt({ acks: { settled, durable } }: Peer, channel: Channel): Receipt | undefined {
  if (channel.receiptSent?.settled === settled && channel.receiptSent.durable === durable) return undefined;
  channel.receiptSent = { settled, durable };
  channel.hasRejections &&= durable < settled;
  return channel.receiptSent;
}
