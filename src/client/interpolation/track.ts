/** Reads one number of an entity. */
export type Reader<State, Entity> = (entity: Entity, state: State) => number;

/** Says where one kind of entity is in the state, and which of its numbers to draw from. */
export interface TrackOptions<
  State,
  Entity,
  Value extends string = string,
  Angle extends string = string,
  Discrete extends string = string,
> {
  /** A room's array or `Object.values(…)`, or a world's filter. */
  readonly entities: (state: State) => Iterable<Entity>;
  /** What makes it the same entity from tick to tick. A new key is a spawn. */
  readonly key: (entity: Entity, state: State) => string | number;
  /** Its position: numbers that are blended, and that together show a teleport. */
  readonly values?: Readonly<Record<Value, Reader<State, Entity>>>;
  /** Radians, blended the short way round. */
  readonly angles?: Readonly<Record<Angle, Reader<State, Entity>>>;
  /** Numbers that are kept in time with the others but not blended, such as a kind or health. */
  readonly discrete?: Readonly<Record<Discrete, Reader<State, Entity>>>;
  /**
   * Whether another player steers it. Under state sync with `predict`, such an entity is drawn from
   * confirmed states rather than guesses. It makes no difference in the other modes.
   */
  readonly remote?: (entity: Entity, state: State) => boolean;
  /**
   * A move longer than this between two updates is a teleport. By default, so is one that is many times
   * faster than anything in the track has kept up.
   */
  readonly teleportDistance?: number;
}

/** An entity as it should be drawn now. It is one object for as long as the entity lives. */
export type Drawn<Entity, Field extends string = never> = { readonly [Name in Field]: number } & {
  readonly key: string | number;
  /** As of the tick being drawn. In a world this is an index into arrays that have since moved on. */
  readonly entity: Entity;
};

/** One kind of entity, as of the interpolator's last `update`. */
export interface Track<Entity, Field extends string = never> {
  readonly entities: readonly Drawn<Entity, Field>[];
  /** Those that came into view in that update. */
  readonly added: readonly Drawn<Entity, Field>[];
  /** Those that went out of view in that update, as last drawn. */
  readonly removed: readonly Drawn<Entity, Field>[];
}
