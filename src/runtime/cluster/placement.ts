import type { NodeInfo } from "../store.ts";

/**
 * The nodes that may take up a room of a game: those that run the same code as the one that started last.
 * So during a rolling deploy rooms move only forwards, and new state is never handed to old code.
 */
export function eligibleNodes(nodes: readonly NodeInfo[], game: string): NodeInfo[] {
  const able = nodes.filter(
    (node) => !node.isDraining && node.url !== undefined && Object.hasOwn(node.codes, game),
  );
  const newest = able.toSorted((a, b) => b.startedAtMs - a.startedAtMs).at(0);
  return able.filter((node) => node.codes[game] === newest?.codes[game]);
}

/** Whether a deploy has overtaken a node: the one that started last, after it, runs other code for the game. */
export function isOvertaken(nodes: readonly NodeInfo[], game: string, selfId: string): boolean {
  const self = nodes.find(({ id }) => id === selfId);
  const isSuccessor = ({ startedAtMs, codes }: NodeInfo): boolean =>
    self !== undefined && startedAtMs > self.startedAtMs && codes[game] !== self.codes[game];
  return eligibleNodes(nodes, game).some(isSuccessor);
}

/** Sends rooms to the least loaded node, counting those that it has sent since the loads were last reported. */
export class Placement {
  readonly #sent = new WeakMap<NodeInfo, number>();

  /** `isPlaced`: another node has chosen this one already. A tie goes to this node, which saves a redirect. */
  choose(nodes: readonly NodeInfo[], game: string, selfId: string, isPlaced: boolean): NodeInfo | undefined {
    const eligible = eligibleNodes(nodes, game);
    const costOf = (node: NodeInfo): number =>
      node.load + (this.#sent.get(node) ?? 0) + (node.id === selfId ? 0 : 0.5);
    const self = isPlaced ? eligible.find(({ id }) => id === selfId) : undefined;
    const chosen = self ?? eligible.toSorted((a, b) => costOf(a) - costOf(b)).at(0);
    if (chosen) this.#sent.set(chosen, (this.#sent.get(chosen) ?? 0) + 1);
    return chosen;
  }
}
