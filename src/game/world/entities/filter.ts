import { RUNS, type Run } from "../../realm/runs.ts";
import type { ChangeLog } from "../memory/change-log.ts";
import type { Memory } from "../memory/memory.ts";
import type { FilterSchema } from "../schema/schema.ts";
import { Membership } from "./membership.ts";

/**
 * The entities that have some components and lack others, in ascending order of id.
 * Codegen writes a subclass for each.
 */
export class Filter implements Iterable<number> {
  // Code that meets many subclasses reads their fields slowly, so the work is done in one class apart.
  private readonly $membership: Membership;

  /** Made by the world: inject a filter, or find it on `Core`. */
  constructor(schema: FilterSchema, memory: Memory, changes: ChangeLog) {
    this.$membership = new Membership(schema, memory, changes);
  }

  /** How many entities match. */
  get length(): number {
    return this.$membership.count();
  }

  /**
   * The matching entities: the fastest way to loop. The array is rewritten in place when the filter is
   * next looped over or asked for it, so use `for…of` for a loop that creates or removes. To sort it, copy it.
   */
  get entities(): readonly number[] {
    return this.$membership.list();
  }

  /**
   * Whether an entity matches.
   * @example const isMoving = moving.has(entity);
   */
  has(entity: number): boolean {
    return entity >>> 0 === entity && this.$membership.has(entity);
  }

  /** Visits once each entity that matched at the start and still matches. New ones wait for the next loop. */
  [Symbol.iterator](): IterableIterator<number> {
    return this.$membership.startLoop();
  }

  /** The same loop, as the bundler rewrites it. */
  protected [RUNS](): Iterable<Run> {
    return this.$membership.startLoop().runs;
  }
}
