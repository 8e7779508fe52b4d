import type { History } from "../../history/history.ts";
import { EntitiesManager, type EntitiesView } from "../entities/entities-manager.ts";
import { Filter } from "../entities/filter.ts";
import { Component, PlayerResource, Singleton } from "../entities/structs.ts";
import { ChangeLog } from "../memory/change-log.ts";
import type { Layout } from "../memory/layout.ts";
import { Memory } from "../memory/memory.ts";
import type { Rows } from "./component-history.ts";
import type { SavedPhysics, WorldPhysics } from "./physics-port.ts";
import { hashMemory } from "./state-hash.ts";

/** What every `Core` has beside its schema's components, singletons, player resources and filters. */
export interface WorldCore {
  readonly entities: EntitiesView;
}

/** Generated classes, by their names in the schema. */
export type CoreClasses = Readonly<Record<string, abstract new (...parts: never[]) => object>>;

/** A world's memory and the objects through which it is read and written. It needs no game code. */
export class WorldState<Core = WorldCore> {
  readonly memory: Memory;
  readonly changes: ChangeLog;
  readonly entities: EntitiesManager;
  readonly core: Core;
  /** The state that lies outside the memory, in a world that runs physics. */
  physics: WorldPhysics | undefined;
  /** In a world that has a `history`. It follows from earlier states, so no hash covers it. */
  history: History<Rows> | undefined;

  /** Without `classes`, the members of `core` are of the base classes, which work alike but slower. */
  constructor(layout: Layout, classes?: CoreClasses) {
    const memory = new Memory(layout);
    const changes = new ChangeLog(layout.capacity);
    const members: [string, object][] = [];
    const make = <Parts extends unknown[], Member extends object>(
      name: string,
      Base: new (...parts: Parts) => Member,
      ...parts: Parts
    ): Member => {
      const member = new ((classes?.[name] as typeof Base | undefined) ?? Base)(...parts);
      members.push([name, member]);
      return member;
    };
    for (const [id, struct] of layout.components.entries())
      make(struct.schema.name, Component, struct, memory, id);
    for (const struct of layout.singletons) make(struct.schema.name, Singleton, struct, memory);
    for (const struct of layout.playerResources) make(struct.schema.name, PlayerResource, struct, memory);
    for (const filter of layout.shape.schema.filters) make(filter.name, Filter, filter, memory, changes);
    this.memory = memory;
    this.changes = changes;
    this.entities = new EntitiesManager(memory, changes);
    this.core = Object.freeze(Object.fromEntries([...members, ["entities", this.entities]])) as Core;
  }

  /** Takes on the state of a memory with an equal layout. Without saved physics, bodies follow its components. */
  copyFrom(source: Memory, savedPhysics?: SavedPhysics): void {
    if (this.physics && !savedPhysics) {
      this.physics.follow(source, () => this.#copy(source));
      return;
    }
    this.#copy(source);
    if (savedPhysics) this.physics?.load(savedPhysics);
  }

  /** Goes back to the state of a new world. */
  clear(): void {
    this.memory.clear();
    this.changes.recordAll();
  }

  /** 32 unsigned bits that are equal for equal states, on every engine. See `hashMemory`. */
  hash(asReplicated = false): number {
    // A replica has no Rapier, so only the components can be compared with it.
    const hidden = asReplicated ? 0 : (this.physics?.hash() ?? 0);
    return (hashMemory(this.memory, asReplicated) ^ hidden) >>> 0;
  }

  #copy(source: Memory): void {
    this.memory.copyFrom(source);
    this.changes.recordAll();
  }
}
