import type { Facts } from "./frame.ts";

type Player = string | number;

/** How facts travel and are stored. What is absent stays as it was. */
export interface FactsChange {
  readonly clock?: Facts["clock"];
  /** Those who have come online, and those who no longer are. */
  readonly online?: readonly Player[];
  readonly offline?: readonly Player[];
}

/** `undefined` if nothing differs. */
export function changeOf(before: Facts | undefined, after: Facts | undefined): FactsChange | undefined {
  const onlyIn = (some?: Facts, other?: Facts): Player[] | undefined => {
    const players = [...(some?.online ?? [])].filter((player) => !other?.online?.has(player));
    return players.length > 0 ? players : undefined;
  };
  const clock = after?.clock === before?.clock ? undefined : after?.clock;
  if (after?.online === before?.online) return clock && { clock };
  const [online, offline] = [
    onlyIn(after, before) ?? (before?.online ? undefined : []),
    onlyIn(before, after),
  ];
  return (clock || online || offline) && { clock, online, offline };
}

export function applyChange(before: Facts | undefined, { clock, online, offline }: FactsChange): Facts {
  const facts = { clock: Array.isArray(clock) ? clock : before?.clock, online: before?.online } as Facts;
  if (!online && !offline) return facts;
  const players = new Set([...(facts.online ?? []), ...Array.from(online ?? [])]);
  for (const player of Array.from(offline ?? [])) players.delete(player);
  return { ...facts, online: players };
}
