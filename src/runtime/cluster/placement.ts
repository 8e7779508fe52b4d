import type { NodeInfo } from "../store.ts";
import type { Deploys } from "./deploys.ts";

/** The nodes that should take up a room of a game: those whose code was deployed last. */
export function eligibleNodes(nodes: readonly NodeInfo[], game: string, deploys: Deploys): NodeInfo[] {
  const able = nodes.filter(
    (node) => !node.isDraining && node.url !== undefined && Object.hasOwn(node.codes, game),
  );
  const timeOf = ({ codes }: NodeInfo): number => deploys.deployedAtMs(game, codes[game]) ?? -Infinity;
  const newest = Math.max(...able.map(timeOf));
  return able.filter((node) => timeOf(node) === newest);
}

/** Sends rooms to the least loaded node, counting those that it has sent since the loads were last reported. */
export class Placement {
  readonly #sent = new WeakMap<NodeInfo, number>();

  /** `isPlaced`: another node has chosen this one already. A tie goes to this node, which saves a redirect. */
  choose(eligible: readonly NodeInfo[], selfId: string, isPlaced: boolean): NodeInfo | undefined {
    const costOf = (node: NodeInfo): number =>
      node.load + (this.#sent.get(node) ?? 0) + (node.id === selfId ? 0 : 0.5);
    const self = isPlaced ? eligible.find(({ id }) => id === selfId) : undefined;
    const chosen = self ?? eligible.toSorted((a, b) => costOf(a) - costOf(b)).at(0);
    if (chosen) this.#sent.set(chosen, (this.#sent.get(chosen) ?? 0) + 1);
    return chosen;
  }
}
