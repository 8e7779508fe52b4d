/** How often chains that have come to agree are merged. */
const MERGE_PERIOD_TICKS = 128;

/** In place of a view: the viewer is sent its updates in another way, and loses its chain. */
export const LEFT = Symbol();

/** A chain of updates that several viewers can follow at once. */
export interface SharedChain<Chain> {
  /** A chain that the same readers can follow from here, and that goes its own way. */
  fork(): Chain;
  /** Equal for chains that are level. */
  fingerprint(): number;
  /** Whether the two would write any view alike. */
  isLevelWith(other: Chain): boolean;
}

/** What a pool needs to know of one kind of chain, and of the views that it is written from. */
interface ChainKind<Chain, View> {
  newChain(): Chain;
  areEqual(a: View, b: View): boolean;
  /** Equal for equal views. */
  fingerprintOf(view: View): number;
  /** A lasting copy, where views are only lent. */
  keep?(view: View): View;
  /** Called on every chain at the same public ticks, whether or not it has an equal. */
  beforeMerge?(chain: Chain): void;
}

/** Viewers who are on one chain, and have the same view to take it to. */
export interface Branch<Chain, View> {
  chain: Chain;
  /** Absent for viewers who have no view this time. Their chain waits. */
  readonly view: View | undefined;
  readonly fingerprint: number | undefined;
  readonly viewers: string[];
}

/**
 * Gives each viewer exactly the bytes that a chain of its own would write from its views. Viewers share
 * a chain only while theirs would be identical: it forks when their views part, and chains merge when
 * all that they remember is equal.
 */
export class ChainPool<Chain extends SharedChain<Chain>, View> {
  readonly #kind: ChainKind<Chain, View>;
  #chains = new Map<string, Chain>();
  #period = 0;

  constructor(kind: ChainKind<Chain, View>) {
    this.#kind = kind;
  }

  /** Sorts the viewers onto chains, for the caller to advance. Any other viewer loses its chain. */
  regroup(
    tick: number,
    viewers: readonly string[],
    viewOf: (viewer: string, chain: Chain) => View | undefined | typeof LEFT,
  ): Branch<Chain, View>[] {
    const period = Math.floor(tick / MERGE_PERIOD_TICKS);
    if (period !== this.#period) this.#merge();
    this.#period = period;
    const families = new Map<Chain, Branch<Chain, View>[]>();
    let newcomers: Chain | undefined;
    for (const viewer of viewers) {
      let chain = this.#chains.get(viewer);
      if (chain === undefined) {
        newcomers ??= this.#kind.newChain();
        chain = newcomers;
      }
      const view = viewOf(viewer, chain);
      if (view === LEFT) continue;
      const family = families.get(chain) ?? [];
      families.set(chain, family);
      this.#branchFor(view, chain, family).viewers.push(viewer);
    }
    const branches: Branch<Chain, View>[] = [];
    this.#chains = new Map();
    for (const family of families.values()) {
      for (const branch of family) {
        if (branch !== family[0]) branch.chain = branch.chain.fork();
        for (const viewer of branch.viewers) this.#chains.set(viewer, branch.chain);
        branches.push(branch);
      }
    }
    return branches;
  }

  /** Moves a viewer to a fork of its chain, so that what is done to that does not show in what others are sent. */
  detach(viewer: string): Chain | undefined {
    const chain = this.#chains.get(viewer)?.fork();
    if (chain !== undefined) this.#chains.set(viewer, chain);
    return chain;
  }

  /** The branch with this view, added if there is none. Usually it is the first, which spares a hash. */
  #branchFor(view: View | undefined, chain: Chain, family: Branch<Chain, View>[]): Branch<Chain, View> {
    const kind = this.#kind;
    const hasView = (branch: Branch<Chain, View>): boolean =>
      view && branch.view ? kind.areEqual(view, branch.view) : view === branch.view;
    if (family.length > 0 && hasView(family[0])) return family[0];
    const fingerprint = view && family.length > 0 ? kind.fingerprintOf(view) : undefined;
    const found = family.find((branch) => branch.fingerprint === fingerprint && hasView(branch));
    if (found !== undefined) return found;
    const branch = { chain, view: view && (kind.keep?.(view) ?? view), fingerprint, viewers: [] };
    family.push(branch);
    return branch;
  }

  #merge(): void {
    const survivors = new Map<number, Chain>();
    const successors = new Map<Chain, Chain>();
    for (const chain of new Set(this.#chains.values())) {
      this.#kind.beforeMerge?.(chain);
      const fingerprint = chain.fingerprint();
      const survivor = survivors.get(fingerprint);
      if (survivor?.isLevelWith(chain)) successors.set(chain, survivor);
      else survivors.set(fingerprint, chain);
    }
    for (const [viewer, chain] of this.#chains) this.#chains.set(viewer, successors.get(chain) ?? chain);
  }
}
