import { NONE } from "./handles.ts";
import type { Parts } from "./parts.ts";
import type { EventQueue } from "./rapier.ts";
import type { Tables } from "./tables.ts";
import type { Collision } from "./types.ts";

interface Contact {
  /** Colliders' handles, the lower entity's first. */
  readonly first: number;
  readonly second: number;
  readonly started: boolean;
}

/** The collisions of this tick's step. They are never state: each run of a tick finds them anew. */
export class Contacts {
  readonly #parts: Parts;
  readonly #tables: Tables;
  #queue: Contact[] = [];
  #byBody: Map<number, Contact[]> | undefined;

  constructor(parts: Parts, tables: Tables) {
    this.#parts = parts;
    this.#tables = tables;
  }

  collect(events: EventQueue): void {
    const queue: Contact[] = [];
    events.drainCollisionEvents((first, second, started) => {
      queue.push({ first, second, started });
    });
    this.#queue = queue;
    this.#byBody = undefined;
  }

  /** All of them, or one body's. Each is checked as it is reached, after `refresh`: the loop may remove entities. */
  *list(body: number | undefined, refresh: () => void): Generator<Collision> {
    const { colliders } = this.#parts;
    const { sensor } = this.#tables.collider.columns;
    const byBody = this.#index();
    for (const { first, second, started } of body === undefined ? this.#queue : (byBody.get(body) ?? [])) {
      refresh();
      let [collider, otherCollider] = [colliders.entityOf(first), colliders.entityOf(second)];
      if (collider === NONE || otherCollider === NONE) continue;
      if (this.#parts.ownerOf(otherCollider) === body) [collider, otherCollider] = [otherCollider, collider];
      yield {
        entity: this.#parts.ownerOf(collider),
        other: this.#parts.ownerOf(otherCollider),
        collider,
        otherCollider,
        started,
        sensor: (sensor[collider] | sensor[otherCollider]) !== 0,
      };
    }
  }

  /** Puts them in order of entity, which a world that was rebuilt from components has in common with the server's. */
  #index(): Map<number, Contact[]> {
    if (this.#byBody) return this.#byBody;
    const byBody = new Map<number, Contact[]>();
    const entityOf = (handle: number): number => this.#parts.colliders.entityOf(handle);
    this.#queue = this.#queue
      .filter(({ first, second }) => entityOf(first) !== NONE && entityOf(second) !== NONE)
      .map(({ first, second, started }) =>
        entityOf(first) < entityOf(second)
          ? { first, second, started }
          : { first: second, second: first, started },
      )
      .sort((a, b) => entityOf(a.first) - entityOf(b.first) || entityOf(a.second) - entityOf(b.second));
    for (const contact of this.#queue) {
      for (const handle of [contact.first, contact.second]) {
        const body = this.#parts.ownerOf(entityOf(handle));
        if (!byBody.get(body)?.push(contact)) byBody.set(body, [contact]);
      }
    }
    this.#byBody = byBody;
    return byBody;
  }
}
