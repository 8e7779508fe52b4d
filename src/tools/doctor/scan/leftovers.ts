import type { ESTree } from "rolldown/utils";
import { asMiss, type Miss } from "./caches.ts";
import { ancestorsOf, guardsOf, mentionsIn, runsToEnd } from "./guards.ts";
import {
  type Access,
  type Cell,
  type Holder,
  isNamed,
  isWithin,
  type Memory,
  type Read,
  type Write,
} from "./memory.ts";
import { partsOf, Thing } from "./values.ts";
import { authorsName, changeOf, type Finding, KEEP_IN_STATE } from "./walk.ts";

const SCRATCH =
  "Scratch space must be overwritten before it is read, and a cache's values must follow from its keys.";
const COPY = "Its next use would change the state too, in any room. Put in a copy.";
const BOUND =
  "Check the key against a table, or empty the cache when it is full: `if (cache.size > 1000) cache.clear()`.";
const PATTERN =
  "With the flag `g` or `y` it goes on from its last match. Drop the flag, or set `lastIndex = 0` first.";

/**
 * Finds the module-level memory in which one tick leaves something for the next. Scratch space, which is overwritten
 * before it is read, leaves nothing; nor does a cache, which holds the same whoever fills it.
 */
export function findLeftovers(memory: Memory, modules: ESTree.Node): Finding[] {
  const judge = new Judge(memory, modules);
  const findings = new Map<Holder, Finding>();
  // Of a counter that is also reset, it is the counting that is shown.
  const writes = memory.writes.toSorted(
    (a, b) => Number(judge.buildsOnOld(b)) - Number(judge.buildsOnOld(a)),
  );
  for (const write of writes) {
    const finding = findings.has(write.cell.holder) ? undefined : judge.findingFor(write);
    if (finding) findings.set(write.cell.holder, finding);
  }
  return [...findings.values()];
}

class Judge {
  readonly #memory: Memory;
  readonly #modules: ESTree.Node;
  readonly #reads = new Map<Cell, Read[]>();
  readonly #misses = new Map<ESTree.Node, Miss | undefined>();
  readonly #parents = new Map<ESTree.Span, ESTree.Node>();

  constructor(memory: Memory, modules: ESTree.Node) {
    this.#memory = memory;
    this.#modules = modules;
  }

  findingFor(write: Write): Finding | undefined {
    const { cell, name, path } = write;
    if (write.phase === "init") {
      const read = this.#carried(write).find(({ phase }) => phase === "play");
      // What a tick writes too is judged there.
      if (
        !read ||
        this.#writesTo(cell.holder).some((one) => one.phase === "play" && one.path.site === path.site)
      )
        return undefined;
      return {
        offset: read.path.site.start,
        message: `A tick reads ${called(name)}, which init() sets. ${KEEP_IN_STATE}`,
      };
    }
    const isScratch = this.#isScratch(write);
    const isStored = cell.holder instanceof Thing && this.#memory.stored.has(cell.holder);
    if (isScratch && !isStored) return undefined;
    if (this.#isCache(write)) {
      const message = `Players choose the keys of ${called(name)}, so it grows for as long as the server runs. ${BOUND}`;
      return this.#isBounded(write) ? undefined : { offset: path.site.start, message };
    }
    if (isScratch) {
      const { start } = this.#memory.stored.get(cell.holder as Thing) ?? path.site;
      return { offset: start, message: `A tick changes ${called(name)} and puts it into state. ${COPY}` };
    }
    if (this.#mayBeAvoided(write)) return undefined;
    const change = changeOf(
      write.kind === "match" ? "regular expression" : cell.holder instanceof Thing ? "object" : "variable",
      name,
    );
    const advice =
      write.kind === "match"
        ? PATTERN
        : this.buildsOnOld(write)
          ? KEEP_IN_STATE
          : `${KEEP_IN_STATE} ${SCRATCH}`;
    return { offset: path.site.start, message: `${change} ${advice}` };
  }

  /** Whether what it writes comes from what an earlier tick may have left there. */
  buildsOnOld(write: Write): boolean {
    if (this.#covers(write.certain, write.cell)) return false;
    if (["append", "advance", "match"].includes(write.kind)) return true;
    const parent = this.#parentOf(write);
    if (parent.type !== "UpdateExpression" && parent.type !== "AssignmentExpression") return false;
    if (["??=", "||="].includes(parent.operator)) return false;
    if (isNamed(write.cell))
      return write.cell.reads.some(
        (read) => isWithin(read, parent) && !this.#covers(read.certain, write.cell),
      );
    return parent.operator !== "=" && !this.#mayCover(write, write.cell);
  }

  #isScratch(write: Write): boolean {
    const { holder } = write.cell;
    if (write.kind === "match") {
      // A loop that runs until there is no match leaves the expression as it found it.
      const isLoopTest = ancestorsOf(this.#modules, write.path.site).some(
        (node) =>
          "body" in node && "test" in node && node.test && isWithin(write, node.test) && runsToEnd(node.body),
      );
      return (
        isLoopTest || this.#writesTo(holder).some(({ kind, phase }) => kind !== "match" && phase === "play")
      );
    }
    if (this.buildsOnOld(write) || this.#carried(write).length > 0) return false;
    // What is never seen to be read may be read through the state.
    return this.#writesTo(holder).some((one) => one.kind === "match" || this.#readsOf(one).length > 0);
  }

  #isCache(write: Write): boolean {
    const all = this.#writesTo(write.cell.holder);
    if (write.kind === "remove") return all.some((one) => one.kind !== "remove" && this.#isCache(one));
    const carried = this.#carried(write);
    const misses = all.flatMap((one) => this.#missesOf(one));
    const evictions = all.flatMap((one) => (one.kind === "remove" ? this.#missesOf(one).slice(-1) : []));
    const isProbe = (read: Read): boolean =>
      misses.some(({ probes }) => probes.includes(read)) ||
      evictions.some(({ span }) => isWithin(read, span));

    return this.#missesOf(write).some((miss) => {
      const probes = miss.probes.filter(({ cell }) => cell === write.cell);
      if (!miss.isOnce || probes.length > 0) {
        const countsOn =
          isNamed(write.cell) && carried.some((read) => isWithin(read, miss.span) && !isProbe(read));
        // A list may grow to a length, but not in the order in which its items are first asked for.
        const grows =
          miss.isOnce || (probes.length > 0 && probes.every(({ path }) => "property" in path.site));
        if (countsOn || (this.buildsOnOld(write) && !(write.kind === "append" && grows))) return false;
      }
      // Nothing else may ask what has been filled so far.
      const isKeyed = probes.some(({ kind }) => kind !== "whole");
      return carried.every(
        (read) => isProbe(read) || !(this.#setsFlag(write) || (isKeyed && this.#asksPresence(read))),
      );
    });
  }

  #isBounded(write: Write): boolean {
    const { holder } = write.cell;
    if (isNamed(write.cell) || (holder as Thing).kind === "list") return true;
    return (
      !this.#missesOf(write).some(({ isOpen }) => isOpen) ||
      this.#writesTo(holder).some(({ kind }) => kind === "remove") ||
      this.#readsOf(write).some(({ kind }) => kind === "whole")
    );
  }

  /** A fallback that the code tests before it writes, as in `if (hero !== NOBODY)`, is left to play. */
  #mayBeAvoided(write: Write): boolean {
    if (!write.isFallback) return false;
    const [target] = mentionsIn(write.path.site as ESTree.Node);
    return guardsOf(this.#modules, write.path).some(({ test }) =>
      mentionsIn(test).some(
        ({ root, path }) => this.#memory.fallbacks.has(root.start) && path !== target?.path,
      ),
    );
  }

  #setsFlag(write: Write): boolean {
    const parent = this.#parentOf(write);
    return isNamed(write.cell) && parent.type === "AssignmentExpression" && parent.right.type === "Literal";
  }

  #asksPresence(read: Read): boolean {
    if (!isNamed(read.cell)) return read.kind === "presence" || read.kind === "whole";
    const parent = this.#parentOf(read);
    return (
      ("test" in parent && parent.test === read.path.site) ||
      (parent.type === "UnaryExpression" && parent.operator === "!")
    );
  }

  #missesOf({ path }: Write): Miss[] {
    return guardsOf(this.#modules, path).flatMap((guard) => {
      const [key] = guard.body;
      if (!this.#misses.has(key))
        this.#misses.set(
          key,
          asMiss(guard, this.#memory, this.#modules, (one) => this.#readsOf(one)),
        );
      return this.#misses.get(key) ?? [];
    });
  }

  /** The reads that may see what an earlier tick wrote there. */
  #carried(write: Write): Read[] {
    const { cell } = write;
    return this.#readsOf(write).filter(
      (read) => !this.#covers(read.certain, cell) && !this.#mayCover(read, cell),
    );
  }

  #readsOf({ cell }: Write): Read[] {
    const { holder, key } = cell;
    const reads = this.#reads.get(cell) ?? [
      ...this.#memory
        .cellsOf(holder)
        .filter((other) => key === undefined || other.key === undefined || other === cell)
        .flatMap((other) => other.reads),
      ...this.#memory.deepReads.filter((read) => partsOf(read.cell.holder as Thing).has(holder as Thing)),
    ];
    this.#reads.set(cell, reads);
    return reads;
  }

  #writesTo(holder: Holder): Write[] {
    return this.#memory.writes.filter(({ cell }) => cell.holder === holder);
  }

  #covers(overwritten: Access["certain"], cell: Cell): boolean {
    return overwritten.has(cell) || overwritten.has(this.#memory.cell(cell.holder));
  }

  #mayCover({ signalled, filled }: Access, cell: Cell): boolean {
    return this.#covers(signalled, cell) || this.#covers(filled, cell);
  }

  #parentOf({ path: { site } }: Access): ESTree.Node {
    const parent = this.#parents.get(site) ?? ancestorsOf(this.#modules, site).at(-2) ?? this.#modules;
    this.#parents.set(site, parent);
    return parent;
  }
}

function called(name: string | undefined): string {
  return name ? `the module-level \`${authorsName(name)}\`` : "a module-level object";
}
